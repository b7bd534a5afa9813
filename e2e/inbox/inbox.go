// Package inbox stands in for webhook receivers.
package inbox

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"

	"github.com/function-maintenance/function-maintenance/internal/edge/notify"
)

// An Inbox is a webhook receiver on loopback. It keeps what it accepts, by the path of the URL.
type Inbox struct {
	*httptest.Server

	mu       sync.Mutex
	answer   http.HandlerFunc
	refused  int
	accepted map[string][][]byte
}

// New returns an Inbox that runs until Close.
func New() *Inbox {
	in := &Inbox{accepted: map[string][][]byte{}}
	in.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		in.mu.Lock()
		answer := in.answer
		if answer == nil {
			in.accepted[r.URL.Path] = append(in.accepted[r.URL.Path], body)
		} else {
			in.refused++
		}
		in.mu.Unlock()
		if answer != nil {
			answer(w, r)
		}
	}))
	return in
}

// Refuse makes it keep nothing, and answer in another way. Nil ends that.
func (in *Inbox) Refuse(answer http.HandlerFunc) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.answer = answer
}

// Refused counts the requests that it did not keep.
func (in *Inbox) Refused() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.refused
}

// Bodies are the messages that came to a path.
func (in *Inbox) Bodies(path string) (bodies []string) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, body := range in.accepted[path] {
		bodies = append(bodies, string(body))
	}
	return bodies
}

// News is what came to a path as CloudEvents.
func (in *Inbox) News(path string) (all []notify.Entry) {
	for _, body := range in.Bodies(path) {
		var event struct{ Data notify.Data }
		if json.Unmarshal([]byte(body), &event) == nil {
			all = append(all, event.Data.News...)
		}
	}
	return all
}

// Headlines are "Kind instance" or "Kind target" for each piece of News.
func (in *Inbox) Headlines(path string) (lines []string) {
	for _, entry := range in.News(path) {
		lines = append(lines, string(entry.Kind)+" "+cmp.Or(entry.Instance, entry.Target))
	}
	return lines
}
