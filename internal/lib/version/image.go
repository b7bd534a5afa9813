package version

import "strings"

// An Image is a field's value, taken apart. A value that is no image reference has only a Tag.
type Image struct{ Repository, Tag, Digest string }

// SplitImage finds the version in a value such as registry.example.org:5000/db/queue:3.9.1@sha256:….
// A value that the pattern reads whole is no reference.
func (p *Pattern) SplitImage(value string) Image {
	name, digest, _ := strings.Cut(value, "@")
	at := strings.LastIndexByte(name, ':')
	if at <= 0 || at < strings.LastIndexByte(name, '/') || p != nil && p.whole.MatchString(value) {
		return Image{Tag: value}
	}
	return Image{Repository: name[:at], Tag: name[at+1:], Digest: digest}
}

// String undoes SplitImage.
func (i Image) String() string {
	if i.Repository == "" {
		return i.Tag
	}
	return strings.TrimSuffix(i.Repository+":"+i.Tag+"@"+i.Digest, "@")
}
