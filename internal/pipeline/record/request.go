package record

import (
	"net/http"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/ingest"
)

// A Request is what is known of how a capture was made. Most rows of tables have the zero value,
// which takes no room in a run.
type Request struct {
	Client                                analyze.Client
	UserAgent, Method, Referrer, ClientIP string
	// Software is what the archive's warcinfo names. It is kept only for a known client.
	Software string
	Log      ingest.LogKind
	// Number counts the captures of the piece from 1. It is kept only for a known client's record
	// that has no offset, because it then gives the order of the file.
	Number int64
}

// IsGet reports whether the request is a GET, or may be one. The answer to any other is not the file.
func (r *Request) IsGet() bool { return r.Method == "" || r.Method == http.MethodGet }

func (e Encoder) request(r *Request) Encoder {
	e = e.Text(string(r.Client)).Text(r.UserAgent).Text(r.Method).Text(r.Software)
	return e.Text(r.Referrer).Text(r.ClientIP).Uint(uint64(r.Log)).Uint(uint64(r.Number))
}

func (d *textDecoder) request(r *Request) {
	r.Client, r.UserAgent, r.Method, r.Software = analyze.Client(d.Text()), d.Text(), d.Text(), d.Text()
	r.Referrer, r.ClientIP, r.Log, r.Number = d.Text(), d.Text(), ingest.LogKind(d.Uint()), int64(d.Uint())
}
