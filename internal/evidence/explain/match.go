package explain

import (
	"cmp"

	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/internal/evidence/history"
	"github.com/robotsaudit/robotsaudit/internal/pipeline/plan"
	"github.com/robotsaudit/robotsaudit/internal/weburl"
)

// histories are those of the URL's origin and of the siblings that --match allows.
type histories struct {
	own      *history.History
	siblings []analyze.SiblingOrigin
	byOrigin map[string]*history.History
}

func (h *histories) read(t history.Tables, origin weburl.Origin, match string, options analyze.Options) error {
	h.byOrigin = map[string]*history.History{}
	for i, from := range append([]weburl.Origin{origin}, plan.SiblingsOf(origin, match)...) {
		read, err := history.Read(t, from, options)
		if err != nil {
			return err
		}
		h.byOrigin[from.String()] = read
		if i == 0 {
			h.own = read
		} else {
			h.siblings = append(h.siblings, analyze.SiblingOrigin{Origin: from.String(), Timeline: read.Timeline})
		}
	}
	return nil
}

// judge returns a judgement, and the sibling whose rules gave it or nil.
func (h *histories) judge(c *analyze.Capture, agent string) (analyze.Judgement, *analyze.SiblingOrigin) {
	return analyze.JudgeBySiblings(h.own.JudgeCapture(c, agent), h.siblings, c, agent)
}

func (h *histories) err() (err error) {
	for _, read := range h.byOrigin {
		err = cmp.Or(err, read.Bodies.Err())
	}
	return err
}

func (h *histories) close() {
	for _, read := range h.byOrigin {
		read.Bodies.Close()
	}
}

// cite turns to the history whose fetches a judgement cites, and returns its origin.
func (x *explainer) cite(sibling *analyze.SiblingOrigin) (origin string) {
	origin = x.origin.String()
	if sibling != nil {
		origin = sibling.Origin
	}
	if cited := x.histories.byOrigin[origin]; cited != x.history {
		x.history = cited
		x.RobotsFetchCount = max(x.RobotsFetchCount, len(cited.Rows))
		clear(x.checked)
	}
	return origin
}
