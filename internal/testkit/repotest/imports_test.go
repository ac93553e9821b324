package repotest

import (
	"encoding/json"
	"slices"
	"testing"
)

// layers lists folders from the bottom up. A package belongs to the longest
// folder that holds it, and imports only from that folder and from lower layers.
var layers = [][]string{
	{"analyze/robots", "internal/plaintext", "internal/pipeline/usage", "internal/version", "internal/distinct", "internal/weburl"},
	{"analyze", "internal/evidence/records", "internal/compression", "internal/problem", "internal/columnar"},
	{"internal/budget", "internal/crawlclock", "internal/gitlog", "internal/tablefile/textfile"},
	{"internal/crawlers", "internal/engine", "internal/spill", "internal/store", "internal/tablefile"},
	{"ingest", "report", "internal/tablefile/corpus", "internal/signals", "internal/sitelist", "internal/sitepath",
		"internal/addresses"},
	{"internal/tally"},
	{"internal/render", "internal/bodies"},
	{"internal/pipeline/plan", "internal/pipeline/record"},
	{"internal/pipeline/work"},
	{"internal/pipeline/index"},
	{"internal/pipeline/scan"},
	{"internal/pipeline/resolve"},
	{"internal/pipeline/evaluate"},
	{"internal/pipeline/split", "internal/pipeline/trend"},
	{"internal/pipeline"},
	{"internal/evidence/confirm"},
	{"internal/evidence/history"},
	{"internal/evidence/explain", "internal/evidence/bundle"},
	{"cmd"},
}

// locate returns "" for a package in no layer.
func locate(path string) (folder string, layer int) {
	for i, folders := range layers {
		for _, candidate := range folders {
			if isWithin(path, candidate) && len(candidate) > len(folder) {
				folder, layer = candidate, i
			}
		}
	}
	return folder, layer
}

func TestImportsRunOneWay(t *testing.T) {
	for _, p := range listPackages(t, "-deps", mainPackage) {
		from, ok := own(p.ImportPath)
		if !ok {
			continue
		}
		folder, layer := locate(from)
		if folder == "" {
			t.Errorf("%s is in no layer; add it to layers", from)
			continue
		}
		for _, path := range p.Imports {
			to, ok := own(path)
			if toFolder, toLayer := locate(to); ok && toFolder != folder && toLayer >= layer {
				t.Errorf("%s imports %s, which is not in a lower layer", from, to)
			}
		}
	}
}

func TestRobotsNeedsOnlyTheStandardLibrary(t *testing.T) {
	for _, p := range listPackages(t, "-deps", "./analyze/robots") {
		if !p.Standard && p.ImportPath != module+"/analyze/robots" {
			t.Errorf("analyze/robots needs %s", p.ImportPath)
		}
	}
}

func TestLibrariesLinkNoMoreThanTheyNeed(t *testing.T) {
	const arrow, aws, cobra = "github.com/apache/arrow", "github.com/aws", "github.com/spf13/cobra"
	wantNotLinked(t, "./analyze", arrow, aws, cobra)
	wantNotLinked(t, "./ingest", aws, cobra)
	wantNotLinked(t, "./report", aws, cobra)
}

// A fault in code that both readers used would confirm itself.
func TestTheIndependentReaderSharesNoReaderWithTheAudit(t *testing.T) {
	wantNotLinked(t, "./internal/evidence/records", module+"/ingest", module+"/internal/tablefile", module+"/internal/compression")
	wantNotLinked(t, "./internal/evidence/confirm", module+"/ingest")
}

func TestTheBinaryLinksNoPeerOrTestLibrary(t *testing.T) {
	wantNotLinked(t, mainPackage, "net/http/httptest",
		"github.com/temoto/robotstxt", "github.com/tidwall/gjson", "pgregory.net/rapid", "github.com/rogpeppe/go-internal",
		"github.com/chromedp", "github.com/johannesboyne/gofakes3", "github.com/cpuguy83/go-md2man",
		module+"/internal/testkit")
}

func wantNotLinked(t *testing.T, pattern string, trees ...string) {
	t.Helper()
	for _, p := range listPackages(t, "-deps", pattern) {
		for _, path := range p.Imports {
			if slices.ContainsFunc(trees, func(tree string) bool { return isWithin(path, tree) && !isWithin(p.ImportPath, tree) }) {
				t.Errorf("%s links %s, through %s", pattern, path, p.ImportPath)
			}
		}
	}
}

// go install refuses a module that has either.
func TestGoModHasNoReplaceOrExclude(t *testing.T) {
	var file struct{ Replace, Exclude []any }
	check(t, json.Unmarshal(goTool(t, "mod", "edit", "-json"), &file))
	if len(file.Replace)+len(file.Exclude) > 0 {
		t.Errorf("go.mod has %+v", file)
	}
}
