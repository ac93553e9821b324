package signals

import (
	"github.com/robotsaudit/robotsaudit/analyze"
	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

// trainingToken is the User-agent of the group that draft-kelley-aipref-training-preference-signal defines.
// The group reserves the paths that it disallows, and grants the others. It says nothing of crawling.
const trainingToken = "__usage_ai-training"

// usageGroupStatement returns what the group says of the paths that it allows, or of those that it does not.
func usageGroupStatement(isAllowed bool) Statement {
	value := "disallow"
	if isAllowed {
		value = "allow"
	}
	return newStatement(analyze.SourceUsageGroup, anyAgent, "ai-training", value)
}

// compileUsageGroup returns the file's group for training, or nil. The draft matches its paths
// as RFC 9309 does, whatever dialect the file is read in.
func compileUsageGroup(f *robots.File) *robots.Group {
	group := f.OwnGroup(trainingToken)
	if group == nil {
		return nil
	}
	var patterns []pattern
	for _, rule := range group.Rules() {
		patterns = append(patterns, pattern{path: rule.Pattern, winsTies: rule.Allow})
	}
	return compilePatterns(patterns...).group
}

// appendUsageGroup appends a statement for each rule of the file's group for training, if it has one.
func appendUsageGroup(list []Statement, f *robots.File) []Statement {
	group := f.OwnGroup(trainingToken)
	if group == nil {
		return list
	}
	rules := group.Rules()
	if len(rules) == 0 {
		rules = []robots.Rule{{Allow: true}}
	}
	for _, rule := range rules {
		list = add(list, maxFileStatements, scoped(usageGroupStatement(rule.Allow), rule.Pattern))
	}
	return list
}
