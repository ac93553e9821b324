package robots_test

import (
	"testing"

	"github.com/robotsaudit/robotsaudit/analyze/robots"
)

func TestWhichBodiesAreARobotsTxt(t *testing.T) {
	for body, want := range map[string]bool{
		"": true, " \r\n": true, "\uFEFF# nothing here\n": true, "Sitemap: https://a.example/map.xml": true,
		"Warning: x\nuser-agent : *\n": true, "Disallow: /": true, "User-agent *\nDisallow /\n": true,

		"Too Many Requests": false, `{"host": "a.example"}`: false, "VXNlci1hZ2VudDogKg==": false,
		`b'User-agent: *\nDisallow: /\n'`: false, "Error: 429\n# sorry": false, "<html>Wait</html>": false,
		"Disallowed host": false, "Host error": false, "Allowed requests per minute: 60": false,
		"\xFF\xFEU\x00s\x00e\x00r\x00": false,
	} {
		equal(t, "usable: "+body, robots.IsUsable([]byte(body)), want)
		equal(t, "a robots.txt: "+body, robots.Parse([]byte(body), robots.RFC9309).IsRobotsTxt(), want)
	}
	page := []byte("<html>\nHost: a.example\n</html>")
	equal(t, "a page with a known field", robots.Parse(page, robots.RFC9309).IsRobotsTxt(), false)
}

func TestFamilyComesAfterTheOwnNameAndBeforeTheStar(t *testing.T) {
	var body string
	for _, name := range []string{"*", "Yandex", "Googlebot", "GoogleOther", "YandexImages"} {
		body += "User-agent: " + name + "\nDisallow: /" + name + "\n"
	}
	file := robots.Parse([]byte(body), robots.RFC9309)
	for agent, group := range map[string]string{
		"YandexBot": "Yandex", "YandexImages": "YandexImages", "Googlebot-Image": "Googlebot",
		"GoogleOther-Video": "GoogleOther", "Google-CloudVertexBot": "Googlebot", "Google-Extended": "*", "Applebot": "*",
	} {
		equal(t, agent, file.Agent(agent).Rules()[0].Pattern, "/"+group)
		equal(t, agent+" is named", file.Names(agent), group != "*")
	}
}
