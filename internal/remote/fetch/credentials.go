package fetch

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
)

// Credentials let a source be read. The zero value is anonymous.
type Credentials struct {
	Username, Password string
	// Token is a bearer token, or the password if there is only a Username.
	Token string
	// DockerConfig is a Docker config.json. It is used when the rest is empty.
	DockerConfig []byte
}

// CredentialsFrom reads a Secret's keys username, password, token and
// .dockerconfigjson.
func CredentialsFrom(data map[string][]byte) Credentials {
	// A Secret made from a file or with echo ends in a line break.
	return Credentials{
		Username:     strings.TrimSpace(string(data["username"])),
		Password:     strings.TrimRight(string(data["password"]), "\r\n"),
		Token:        strings.TrimSpace(string(data["token"])),
		DockerConfig: data[".dockerconfigjson"],
	}
}

// Fingerprint is equal for equal credentials, and does not reveal them.
func (c Credentials) Fingerprint() [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", c.Username, c.Password, c.Token, c.DockerConfig))
}

// At returns the credentials for a path on a host, from the Docker config's
// most specific entry if there are no others.
func (c Credentials) At(host, path string) (Credentials, error) {
	if c.Username+c.Password+c.Token != "" || len(c.DockerConfig) == 0 {
		return c, nil
	}
	var config struct {
		Auths map[string]authn.AuthConfig `json:"auths"`
	}
	if json.Unmarshal(c.DockerConfig, &config) != nil {
		return c, errors.New("the Secret's .dockerconfigjson is unreadable; make it anew, as a Secret of the kind docker-registry")
	}
	target, longest := host+"/"+strings.Trim(path, "/")+"/", 0
	for _, key := range slices.Sorted(maps.Keys(config.Auths)) {
		if scope := scopeOf(key); len(scope) > longest && strings.HasPrefix(target, scope) {
			a := config.Auths[key]
			c, longest = Credentials{Username: a.Username, Password: cmp.Or(a.Password, a.IdentityToken), Token: a.RegistryToken}, len(scope)
		}
	}
	return c, nil
}

// scopeOf turns a key of a Docker config into "host/" or "host/path/".
func scopeOf(key string) string {
	key = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(key), "https://"), "http://")
	host, path, _ := strings.Cut(strings.TrimRight(key, "/"), "/")
	if registry, err := name.NewRegistry(host, name.StrictValidation); err == nil {
		host = registry.RegistryStr()
	}
	if path == "" || path == "v1" || path == "v2" {
		return host + "/"
	}
	return host + "/" + path + "/"
}

// Bearer returns the Authorization header for a token on its own, or "".
func (c Credentials) Bearer() string {
	if c.Token == "" || c.Username != "" {
		return ""
	}
	return "Bearer " + c.Token
}

// Basic returns the Authorization header for a password, or "".
func (c Credentials) Basic() string {
	secret := cmp.Or(c.Password, c.Token)
	if c.Username == "" && secret == "" {
		return ""
	}
	// Servers that take a token as the password accept any name but an empty one.
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(cmp.Or(c.Username, "token")+":"+secret))
}
