package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/robotsaudit/robotsaudit/internal/store"
)

// hash returns what identifies the plan's result.
//
// It leaves out addresses, because a signature expires and a pipe's copy has a new name each time.
// It also leaves out --keep-going, which changes no task that has succeeded.
func (p *Plan) hash() string {
	options := p.Options
	options.KeepGoing = false
	digest := sha256.New()
	encoder := json.NewEncoder(digest)
	// These values can always be encoded, and writing to a hash never fails.
	_ = encoder.Encode([]any{p.Command, options, p.Agents, p.Crawlers, p.Addresses, p.Proxies})
	for _, in := range p.Inputs {
		_ = encoder.Encode([]any{
			in.Name, in.Role, in.Entry.Size, in.ContentVersion(), in.Unreadable != "", in.unsignedQuery(),
			in.Files,
		})
		for _, c := range in.Copies {
			c.File.Address, c.File.Version = "", ""
			_ = encoder.Encode(c)
		}
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

var signature = regexp.MustCompile(`(?i)[?&][^=&]*(sig|token|expires|credential)[^=&]*=`)

// unsignedQuery returns the query of a web address, which may be what picks the file, unless it is a signature.
func (in *Input) unsignedQuery() string {
	_, query, _ := strings.Cut(in.Entry.Address, "?")
	if !store.IsRemote(in.Entry.Address) || signature.MatchString("?"+query) {
		return ""
	}
	return query
}

// CanUseWorkOf reports whether what was done for the old plan is right for this one.
func (p *Plan) CanUseWorkOf(old *Plan) bool {
	return p.Hash == old.Hash && (p.Options.KeepGoing || !old.Options.KeepGoing)
}
