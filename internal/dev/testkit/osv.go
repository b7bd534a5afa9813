package testkit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
)

// A Feed is a server with OSV's query API. Each page has one record, and an empty page comes first.
type Feed struct {
	*httptest.Server

	mu      sync.Mutex
	records []string
	down    bool
}

// NewFeed starts a feed on loopback.
func NewFeed(records ...string) *Feed {
	f := &Feed{records: records}
	f.Server = httptest.NewServer(http.HandlerFunc(f.answer))
	return f
}

// Publish adds a record.
func (f *Feed) Publish(record string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.records = append(f.records, record)
}

// SetDown makes the feed answer 503, or ends that.
func (f *Feed) SetDown(down bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.down = down
}

func (f *Feed) answer(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var query struct {
		Package   struct{ Name string }
		PageToken string `json:"page_token"`
	}
	if f.down || r.Method != http.MethodPost || r.URL.Path != "/v1/query" || json.NewDecoder(r.Body).Decode(&query) != nil {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	var page struct {
		Vulns []json.RawMessage `json:"vulns,omitempty"`
		Next  string            `json:"next_page_token,omitempty"`
	}
	number, _ := strconv.Atoi(query.PageToken)
	if number < len(f.records) {
		page.Next = strconv.Itoa(number + 1)
	}
	if number > 0 && strings.Contains(f.records[number-1], strconv.Quote(query.Package.Name)) {
		page.Vulns = []json.RawMessage{json.RawMessage(f.records[number-1])}
	}
	_ = json.NewEncoder(w).Encode(page) //nolint:errchkjson // The client sees a short answer.
}

// OSVRecord makes one from an id such as BIT-redis-2025-1 and events such as "introduced=0 fixed=7.2.9".
func OSVRecord(id, severity, published, events string) string {
	var list []string
	for event := range strings.FieldsSeq(events) {
		kind, version, _ := strings.Cut(event, "=")
		list = append(list, fmt.Sprintf("{%q: %q}", kind, version))
	}
	parts := strings.SplitN(id, "-", 3)
	return fmt.Sprintf(`{"id": %q, "aliases": ["CVE-%s"], "published": %q, "database_specific": {"severity": %q},
		"affected": [{"package": {"ecosystem": "Bitnami", "name": %q}, "ranges": [{"type": "SEMVER", "events": [%s]}]}]}`,
		id, parts[2], published, severity, parts[1], strings.Join(list, ", "))
}
