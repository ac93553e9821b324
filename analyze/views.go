package analyze

import (
	"net/http"
	"slices"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// views offers the fetches of an origin as each client saw them. A site may answer each client
// differently, so a client goes by its own fetches where it has any. A fetch by an unknown client
// may be anyone's, and so is in every view.
type views struct {
	fetches []*Fetch // in order of time
	all     sequence

	soleClient Client // the only known client, if there are not several
	hasSeveral bool

	// These are made for the first capture that needs them.
	fetchesOf  map[Client][]*Fetch // by key; the unknown client's are those of a client with none of its own
	sequenceOf map[Client]*sequence
	standIns   *sequence
}

func newViews(fetches []*Fetch, dialect robots.Dialect) views {
	v := views{fetches: fetches, all: newSequence(fetches, dialect)}
	for _, f := range fetches {
		if v.soleClient == "" {
			v.soleClient = f.Client
		} else if f.Client != "" && !f.Client.is(v.soleClient) {
			v.hasSeveral = true
		}
	}
	return v
}

// own returns the fetches that the client made, or may have made.
func (v *views) own(client Client) *sequence {
	if client == "" || v.soleClient == "" || (!v.hasSeveral && client.is(v.soleClient)) {
		return &v.all
	}
	if v.fetchesOf == nil {
		v.groupByClient()
	}
	key := client.key()
	if v.fetchesOf[key] == nil {
		key = ""
	}
	if v.sequenceOf[key] == nil {
		v.sequenceOf[key] = new(newSequence(v.fetchesOf[key], v.all.dialect))
	}
	return v.sequenceOf[key]
}

func (v *views) groupByClient() {
	v.fetchesOf, v.sequenceOf = map[Client][]*Fetch{"": nil}, map[Client]*sequence{}
	for _, f := range v.fetches {
		key := f.Client.key()
		if key == "" {
			for other, list := range v.fetchesOf {
				v.fetchesOf[other] = append(list, f)
			}
			continue
		}
		if v.fetchesOf[key] == nil {
			v.fetchesOf[key] = slices.Clone(v.fetchesOf[""])
		}
		v.fetchesOf[key] = append(v.fetchesOf[key], f)
	}
}

// forAnyone returns the fetches that may stand in for a client with no fetch of its own.
func (v *views) forAnyone() *sequence {
	if v.standIns == nil {
		isPersonal := func(f *Fetch) bool { return !f.gaveFileOrAbsence() }
		v.standIns = new(newSequence(slices.DeleteFunc(slices.Clone(v.fetches), isPersonal), v.all.dialect))
	}
	return v.standIns
}

// gaveFileOrAbsence reports whether the fetch showed what the site's robots.txt is, or that it has none.
// Sites answer 401, 403, 429 and 5xx to particular clients, so those show neither.
func (f *Fetch) gaveFileOrAbsence() bool {
	if f.Fault != "" || f.Kind == FetchLogged {
		return false
	}
	return f.Status == http.StatusNotFound || f.Status == http.StatusGone || f.Outcome(robots.RFC9309) == OutcomeRules
}

// IsGood reports whether the fetch gave a 404, a 410, or a usable file that is not an HTML page. An error, a
// refusal or a challenge page is not good, and so withdraws no opt-out. To be told from a file, such a body
// needs Rules that have the IsRobotsTxt method of a robots.File.
func (f *Fetch) IsGood() bool {
	if !f.gaveFileOrAbsence() {
		return false
	}
	file, canTell := f.Rules.(interface{ IsRobotsTxt() bool })
	return !canTell || file.IsRobotsTxt()
}
