package robots

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const star = "User-agent: *|"

// Each case takes "|" for a line end, and wants "LINE SEVERITY CODE" for each finding.
var lintCases = []struct {
	dialect    Dialect
	text, want string
}{
	{RFC9309, "", ""},
	{RFC9309, "\uFEFF# a|User-agent: A/1.0|User-agent: b|Crawl-delay: 1|Disallow:||" + star + "Disallow: /*.gif$|Allow: /l’été%2F||Sitemap: https://a/s.xml|Host: a.example", ""},
	{RFC9309, "\xff\xfeU\x00s\x00", "1 error utf16"},
	{RFC9309, "\x00U\x00s\x00e", "1 error utf16"},
	{RFC9309, "|<!DOCTYPE html>|<p>|color: red|text", "2 error html"},
	{RFC9309, star + "#" + strings.Repeat("a", 512000), "2 error too_large"},
	{Google, star + "#" + strings.Repeat("a", 512000), "2 error too_large"},
	{Google, star + "#" + strings.Repeat("a", 511984) + "|Disallow: /", "3 error too_large"},
	{Yandex2013, star + "#" + strings.Repeat("a", 32768), "1 error too_large"},
	{RFC9309, star + "Disalow: /a|Alow: /b|Dissalow: /c|Disallowing: /d", "2 error misspelt_key, 3 error misspelt_key, 4 error misspelt_key, 5 error misspelt_key"},
	{RFC9309, "User_agent: *|Crawl delay: 2|\uFEFFSitemap: http://a/", "1 error misspelt_key, 2 warning misspelt_key, 3 warning misspelt_key"},
	{Google, star + "Disalow: /a|Disallop: /b", "2 warning misspelt_key, 3 error misspelt_key"},
	{RFC9309, star + "Disallow /a|Sitemap https://a/s.xml|Allow；/b", "2 error missing_colon, 3 warning missing_colon, 4 error missing_colon"},
	{Google, star + "Disallow /a", "2 warning missing_colon"},
	{RFC9309, star + "Noindex: /a|Post: 1|keep out|https://a/", "2 warning unknown_key, 3 warning unknown_key, 4 warning stray_text, 5 warning stray_text"},
	{RFC9309, "User-agent: “*”|Disallow: ‘/a’|Allow: /the-“best”-of", "1 error curly_quotes, 2 error curly_quotes, 3 warning curly_quotes"},
	{RFC9309, star + "Disallow: /caf\xe9", "2 warning not_utf8"},
	{RFC9309, star + "Disallow: /" + strings.Repeat("a", 17000) + "|Allow: /a #" + strings.Repeat("a", 17000), "2 warning long_line"},
	{RFC9309, "Disallow: /|Crawl-delay: 1|" + star, "1 error outside_group, 2 warning outside_group"},
	{RFC9309, star + "Crawl-delay: 1||User-agent: b|Disallow: /", "4 error joined_group"},
	{Yandex2013, star + "Crawl-delay: 1||User-agent: b|Disallow: /", "4 warning joined_group"},
	{RFC9309, star + "|User-agent: b|Disallow: /", "2 warning blank_line_in_group"},
	{RFC9309, star + "Disallow: /a|||Disallow: /b", "3 warning blank_line_in_group"},
	{Yandex2013, star + "|Disallow: /b", "2 error blank_line_in_group"},
	{RFC9309, "User-agent: a|Disallow: /a|User-agent: A|Disallow: /b", "3 warning repeated_agent"},
	{Google2018, "User-agent: a|Disallow: /a|User-agent: A|Disallow: /b", "3 error repeated_agent"},
	{RFC9309, "User-agent:|User-agent: *bot", "1 error bad_agent, 2 error bad_agent"},
	{RFC9309, "User-agent: a, b|User-agent: * Disallow: /|User-agent: Web Copier", "1 error several_agents, 2 error several_agents, 3 warning several_agents"},
	{RFC9309, "User-agent: MJ12bot", "1 warning agent_cut"},
	{RFC9309, star + "Disallow: a/|Disallow: https://a/b", "2 error no_leading_slash, 3 error full_url"},
	{Google2018, star + "Disallow: a/", "2 warning no_leading_slash"},
	{RFC9309, star + "Disallow: /a /b|Disallow: /a$*|Disallow: /%7Ea|Allow: /a b", "2 error space_in_path, 3 warning inner_dollar, 4 warning escaped_character, 5 warning space_in_path"},
	{RFC9309, star + "Allow:|Disallow:|Disallow: /|Allow: /index.html", "2 warning empty_allow, 3 warning empty_disallow, 5 warning index_allow"},
	{Yandex2013, star + "Allow:", "2 error empty_allow"},
	{Draft1996, star + "Disallow: /a|Allow: /a/b|Disallow: /*.gif", "3 error rule_order, 4 error literal_wildcard"},
	{RFC9309, star + "Crawl-delay: 1s|Sitemap: /s.xml|Clean-param: s /a?", "2 warning bad_crawl_delay, 3 warning bad_sitemap, 4 warning bad_clean_param"},
	{RFC9309, "Host: http://a.ru|Host: a.ru|Host: b.ru", "1 warning bad_host, 3 warning repeated_host"},
}

func TestLint(t *testing.T) {
	for _, c := range lintCases {
		var got []string
		for _, f := range Lint([]byte(strings.ReplaceAll(c.text, "|", "\n")), c.dialect) {
			got = append(got, fmt.Sprintf("%d %s %s", f.Line, f.Severity, f.Code))
			if len(f.Message) > 300 || strings.Contains(f.Message, "%!") {
				t.Errorf("bad message %.400q", f.Message)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%v, %.80q:\n got %s\nwant %s", c.dialect, c.text, strings.Join(got, ", "), c.want)
		}
	}
}

func readManual(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryCodeIsTestedAndInTheManual(t *testing.T) {
	_, table, _ := strings.Cut(readManual(t, "check-and-lint.md"), "| Code |")
	if rows := strings.Count(table, "\n| `"); rows != len(faults) {
		t.Errorf("the manual lists %d codes of %d", rows, len(faults))
	}
	var tested []string
	for _, c := range lintCases {
		tested = append(tested, strings.Fields(strings.ReplaceAll(c.want, ",", ""))...)
	}
	for _, ft := range faults {
		if !strings.Contains(table, "\n| `"+ft.code+"` |") || !slices.Contains(tested, ft.code) {
			t.Errorf("%s lacks a row in the manual, or a case", ft.code)
		}
	}
}

func TestManualComparesEveryDialect(t *testing.T) {
	header := "| |"
	for _, d := range Dialects() {
		header += " `" + d.String() + "` |"
	}
	if !strings.Contains(readManual(t, "dialects.md"), header) {
		t.Errorf("the manual has no table with the header %s", header)
	}
}
