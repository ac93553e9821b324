package analyze

import (
	"testing"
	"time"
)

func TestFindingIsTheFirstThatApplies(t *testing.T) {
	at := time.Date(2024, 5, 1, 12, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		change func(*Capture, *Grounds)
		want   Finding
	}{
		"own rules": {func(*Capture, *Grounds) {}, FindingBreach},
		"own agent chosen": {func(_ *Capture, g *Grounds) { g.Agent, g.AgentIsChosen = "alphabot", true },
			FindingBreach},
		"other agent":   {func(_ *Capture, g *Grounds) { g.Agent, g.AgentIsChosen = "Beta", true }, FindingWhatIf},
		"other time":    {func(_ *Capture, g *Grounds) { g.TimeIsChosen = true }, FindingWhatIf},
		"other origin":  {func(_ *Capture, g *Grounds) { g.OtherOrigin = true }, FindingWhatIf},
		"undated file":  {func(_ *Capture, g *Grounds) { g.RulesTime = time.Time{} }, FindingWhatIf},
		"no time":       {func(c *Capture, _ *Grounds) { c.Time = time.Time{} }, FindingWhatIf},
		"parser agrees": {func(_ *Capture, g *Grounds) { g.OwnParser = Disallowed }, FindingBreach},
		"parser allows": {
			func(_ *Capture, g *Grounds) { g.OwnParser, g.TimeIsChosen = Allowed, true }, FindingOwnParser,
		},
	} {
		c, g := Capture{Time: at, Client: "AlphaBot"}, Grounds{Agent: "AlphaBot", RulesTime: at.Add(-time.Hour)}
		test.change(&c, &g)
		if got := FindingOf(&c, &g); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
