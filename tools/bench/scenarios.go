package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/robotsaudit/robotsaudit/internal/plaintext"
	"github.com/robotsaudit/robotsaudit/internal/testkit/warctest"
)

const (
	busySite   = "https://busy.example"
	closedPath = "/private/a" // privateRule disallows it
	// mostOfADay keeps a scenario's fetches within the time for which each stays in force.
	mostOfADay = 22 * time.Hour
	oneDay     = 24 * time.Hour
)

// A scenario is an input of the growth rows. The corpus has it at its size, and at a tenth of that.
type scenario struct {
	corpus, name string
	size         int
	fill         func(in *scenarioInput, size int)
}

var scenarios = []*scenario{
	&allowVersions, &sameSecond, &outage, &parked, &ownGroups, &revisits, &findings, &largeVersions, &dailyVersions,
	&crawlerNames, &snapshots, &siteFindings, &emptyResources, &repeatedFinding, &emptyHeaders, &manyKeys, &manyAgents,
	&manySegments, &unnamedFiles,
}

// dir returns the folder of one of the scenario's two sizes.
func (s *scenario) dir(isWhole bool) string {
	if isWhole {
		return s.corpus + "/" + s.name
	}
	return s.corpus + "/" + s.name + "-tenth"
}

// scenariosOf writes every scenario of a corpus.
func scenariosOf(corpus string) generator {
	return func(b *bench, _ string) (err error) {
		for _, s := range scenarios {
			if s.corpus == corpus && err == nil {
				tenth := b.scaled(s.size / 10)
				err = errors.Join(s.write(b, s.dir(false), tenth), s.write(b, s.dir(true), 10*tenth))
			}
		}
		return err
	}
}

func (s *scenario) write(b *bench, dir string, size int) error {
	in := &scenarioInput{texts: map[string]*strings.Builder{}}
	in.addLine("urls.csv", "url,fetch_time")
	in.addLine("truth.csv", "url,ccbot,gptbot")
	s.fill(in, size)
	if err := in.write(filepath.Join(b.dir, dir)); err != nil || in.editBundle == nil {
		return err
	}
	return b.writeEditedBundle(dir, in.editBundle)
}

// A scenarioInput is an archive, and text files by name. Its times count from firstFetch.
type scenarioInput struct {
	records [][]byte
	texts   map[string]*strings.Builder
	// editBundle, if set, changes the files of a bundle that is exported from the audit of the input.
	editBundle func(name, content string) string
}

func (in *scenarioInput) addLine(file string, values ...string) {
	if in.texts[file] == nil {
		in.texts[file] = new(strings.Builder)
	}
	in.texts[file].WriteString(strings.Join(values, ",") + "\n")
}

func (in *scenarioInput) addResponse(url string, at time.Duration, status int, body string, headers ...string) {
	in.records = append(in.records, warctest.Response(url, firstFetch.Add(at), status, body, headers...))
}

func (in *scenarioInput) addVersion(at time.Duration, body string) {
	in.addResponse(busySite+"/robots.txt", at, 200, body)
}

func (in *scenarioInput) addURL(url string, at time.Duration) {
	in.addLine("urls.csv", url, firstFetch.Add(at).Format(time.RFC3339))
}

// addPage lists the site's nth page, with the verdict that privateRule gives it.
func (in *scenarioInput) addPage(site string, n int, at time.Duration) {
	url, verdict := fmt.Sprintf("%s/docs/%d", site, n), "allowed"
	if n%2 == 0 {
		url, verdict = fmt.Sprintf("%s/private/%d", site, n), "disallowed"
	}
	in.addURL(url, at)
	in.addLine("truth.csv", url, verdict, verdict)
}

func (in *scenarioInput) write(dir string) error {
	files := map[string]string{"crawl.warc.gz": string(warctest.Gzip(in.records...))}
	for name, text := range in.texts {
		files[name] = text.String()
	}
	for name, content := range files {
		err := writeFile(filepath.Join(dir, name), func(w io.Writer) error {
			_, err := io.WriteString(w, content)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// spread returns the time of the ith of count events that are spread evenly over most of a day.
func spread(i, count int) time.Duration {
	return (mostOfADay / time.Duration(count) * time.Duration(i)).Truncate(time.Second)
}

// manyRules returns privateRule, and so many more rules that match no page. Each takes 26 bytes.
func manyRules(count int) string {
	random := rand.New(rand.NewPCG(1, 1))
	var rules strings.Builder
	rules.WriteString(privateRule)
	for range count {
		fmt.Fprintf(&rules, "Disallow: /%08x/%05x\n", random.Uint32(), random.IntN(1<<20))
	}
	return rules.String()
}

func numbered(version int, rules string) string { return fmt.Sprintf("# %d\n%s", version, rules) }

var allowVersions = scenario{"growth", "versions", 3000, func(in *scenarioInput, versions int) {
	for i := range versions {
		in.addVersion(spread(i, versions), fmt.Sprintf("%sAllow: /news/%d\n", privateRule, i))
	}
	for i := range 10 * versions {
		in.addPage(busySite, i, spread(i, 10*versions))
	}
}}

var sameSecond = scenario{"growth", "same-second", 3000, func(in *scenarioInput, versions int) {
	for i := range versions {
		in.addVersion(0, numbered(i, privateRule))
	}
	for i := range 10 * versions {
		in.addPage(busySite, i, time.Minute)
	}
}}

// In outage, the rules change just before the failures. So the verdict is in doubt, and explain must show why.
var outage = scenario{"growth", "outage", 10_000, func(in *scenarioInput, failures int) {
	in.addVersion(0, "")
	in.addVersion(time.Second, privateRule)
	for i := range failures {
		in.addResponse(busySite+"/robots.txt", time.Minute+spread(i, failures), 503, "")
	}
	in.addURL(busySite+closedPath, time.Hour+mostOfADay)
	in.addLine("prints.txt", "UNKNOWN (rules_changed)")
}}

var parked = scenario{"growth", "parked", 30_000, func(in *scenarioInput, domains int) {
	for i := range domains {
		site, target := fmt.Sprintf("https://s%d.example", i), fmt.Sprintf("%s/parked?domain=%d", busySite, i)
		in.addResponse(site+"/robots.txt", 0, 301, "", "Location: "+target)
		in.addResponse(target, 0, 200, privateRule)
		in.addPage(site, i, time.Minute)
	}
}}

var ownGroups = scenario{"growth", "agents", 500, func(in *scenarioInput, agents int) {
	const urls = 20_000
	folderOf := func(i int) string { return fmt.Sprint("f", i%min(agents, 10)) }
	var rules strings.Builder
	in.addLine("groups.csv", "agent,folder")
	for i := range agents {
		agent := botName(i)
		fmt.Fprintf(&rules, "User-agent: %s\nDisallow: /%s/\n\n", agent, folderOf(i))
		in.addLine("agents.txt", agent)
		in.addLine("groups.csv", agent, folderOf(i))
	}
	in.addVersion(0, rules.String())
	for i := range urls {
		in.addURL(fmt.Sprintf("%s/%s/%d", busySite, folderOf(i), i), time.Minute)
	}
}}

// botName spells a number in letters, since a product token has no digits.
func botName(n int) string {
	return "X" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprintf("%03d", n)) + "Bot"
}

// In revisits, the original is too old to judge the pages, so their verdicts show that a revisit has its body.
var revisits = scenario{"growth", "revisits", 5000, func(in *scenarioInput, count int) {
	rules := manyRules(4000)
	digest := fmt.Sprintf("WARC-Payload-Digest: sha256:%x", sha256.Sum256([]byte(rules)))
	add := func(recordType string, at time.Duration, body string) {
		record := warctest.Record(recordType, busySite+"/robots.txt", firstFetch.Add(at), warctest.HTTP(200, body),
			digest)
		in.records = append(in.records, record)
	}
	add("response", -7*oneDay, rules)
	for i := range count {
		add("revisit", time.Duration(i)*time.Minute, "")
	}
	for i := range 2 {
		in.addPage(busySite, i, time.Duration(count)*time.Minute)
	}
}}

var findings = scenario{"growth", "findings", 2000, func(in *scenarioInput, sites int) {
	for i := range sites {
		site := fmt.Sprintf("https://s%d.example", i)
		in.addResponse(site+"/robots.txt", 0, 200, numbered(i, privateRule))
		in.addResponse(site+closedPath, time.Minute, 200, "A page.")
	}
	in.addPage("https://s0.example", 1, time.Minute)
	in.addLine("prints.txt", plaintext.Count(sites, "capture")+", "+plaintext.Number(sites)+" disallowed")
}}

var largeVersions = scenario{"growth", "large", 1000, func(in *scenarioInput, pages int) {
	const versions = 6
	rules := manyRules(10_000)
	for i := range versions {
		in.addVersion(time.Duration(i)*time.Hour, numbered(i, rules))
	}
	for i := range pages {
		in.addPage(busySite, i, versions*time.Hour)
	}
}}

var dailyVersions = scenario{"growth", "daily", 50_000, func(in *scenarioInput, pages int) {
	const days = 365
	rules, random := manyRules(1000), rand.New(rand.NewPCG(2, 2))
	for i := range days {
		in.addVersion(time.Duration(i)*oneDay, numbered(i, rules))
	}
	for i := range pages {
		in.addPage(busySite, i, time.Duration(random.Int64N(int64(days*oneDay))))
	}
}}
