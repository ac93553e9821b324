package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/robotsaudit/robotsaudit/report"
)

func TestTheClientsAddressIsFoundHoweverItIsLogged(t *testing.T) {
	const (
		request  = ` [10/Mar/2025:10:00:00 +0000] "GET /private/a HTTP/1.1" 200 5 "-" "GPTBot/1.2"`
		combined = "192.0.2.1 - -" + request
		apache   = `%t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\"`
		w3c      = "#Fields: date time cs-uri-stem c-ip cs(User-Agent) X-Forwarded-For\n" +
			"2025-03-10 10:00:00 /private/a 10.0.0.1 GPTBot/1.2 198.51.100.1,"
	)
	table := func(columns, values string) string {
		return "time,url,user_agent," + columns + "\n2025-03-10T10:00:00Z," + aSite + "/private/a,GPTBot/1.2," + values
	}
	for _, c := range []struct{ log, format string }{
		{log: "10.0.0.1 - -" + request + ` "198.51.100.1:80, 192.0.2.1:4433"`},
		{log: w3c + "+192.0.2.1:4433"},
		{log: w3c + "%20192.0.2.1"},
		{log: "2025-03-10T10:00:00.123456789Z " + combined},
		{log: "web-1  | 2025-03-10T10:00:00.123456789Z " + combined},
		{combined, `"%h %l %u ` + apache + `" combined`},
		{"192.0.2.1 198.51.100.1" + request, "%a %{c}a " + apache},
		{log: table("Remote Host", "192.0.2.1")},
		{log: table("request_id,request_ip", "7,192.0.2.1")},
		{log: table("upstream_remote_address,downstream_remote_address", "198.51.100.1:80,192.0.2.1:4433")},
	} {
		dir := writeTestFiles(t, map[string]string{"log": c.log + "\n", "robots.txt": privateOff, "range": "198.51.100.0/24"})
		words := strings.Fields("run log -o out --addresses GPTBot=range --origin " + aSite + datedRules)
		if c.format != "" {
			words = append(words, "--log-format", c.format)
		}
		runCaseCommand(t, dir, words, []int{0})
		rows := tableRows(t, filepath.Join(dir, "out"), report.URLs)
		if len(rows) != 1 || rows[0].ClientIP != "192.0.2.1" || rows[0].Finding != "outside_range" {
			t.Errorf("%s: got %+v", c.log, rows)
		}
	}
}
