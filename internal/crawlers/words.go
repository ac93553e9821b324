package crawlers

import (
	"slices"
	"strings"
)

// browserWords are what browsers, people's apps and their devices put where a crawler would put its name.
var browserWords = wordSet(`mozilla opera msie konqueror lynx links elinks w3m dillo netsurf midori
	applewebkit khtml gecko trident presto version mobile safari mobilesafari chrome chromium headlesschrome
	firefox edge edg opr electron phantomjs ucweb dalvik
	windows win32 win64 linux x11 macintosh android iphone ipad u cubot
	googletoolbar aol icab omniweb netscape amaya ibrowse webpositive polaris teleca netfront docomo
	whatsapp outlook-express microsoft-webdav-miniredir thunderbird itunes vlc nsplayer windows-media-player
	winamp winampmpeg quicktime kodi mpv like wow64 xombrero uzbl sleipnir sylera amigavoyager amiga-aweb antfresco
	ncsa ncsa_mosaic mspie risc qnx sitekiosk portalmmm lotus-notes up.browser browser hotjava ms-office msoffice`)

// deviceWords and devicePrefixes show that a program runs on a person's phone, computer, television or console.
var (
	deviceWords = wordSet(`cfnetwork darwin alamofire ios ipados tvos watchos macos macintosh mac windows dalvik
		profile configuration ucweb brew opera mobile tv tizen webos netcast bravia kaios harmonyos
		applewebkit gecko msie office fban fbav`)
	devicePrefixes = strings.Fields(`android iphone ipad ipod applecoremedia exoplayer midp symbian blackberry nokia
		samsung sonyericsson lg- mot- sie- htc huawei roku appletv hbbtv smarttv smart-tv playstation nintendo xbox
		netfront obigo`)
)

// crawlingTools begin the strings of crawlers that may go on to name the system that they run on, as httpTools may.
var crawlingTools = wordSet("wpull httrack scrapy colly nutch heritrix")

// isTool reports whether a first word in lower case is a program's name even if the string shows a device. The
// libraries of mobile apps are left out, since the device then shows a person.
func isTool(word string) bool {
	return crawlingTools[word] || (httpTools[word] && word != "okhttp" && word != "dart" && word != "java")
}

// serviceWords name automated clients that add themselves to a browser's string, with no other sign.
var serviceWords = wordSet(`facebookexternalhit bingpreview skypeuripreview chrome-lighthouse lighthouse gtmetrix ptst
	httrack nikto zgrab playwright siteimprove.com appengine-google google-inspectiontool google-pagerenderer
	google-read-aloud google-safety mediapartners-google googleother adbeat.com prerender gomezagent`)

// crawlerWords say that the client is a crawler, but are not its name.
var crawlerWords = []string{"bot", "robot", "spider", "crawler", "scraper"}

var crawlerSuffixes = []string{"bot", "spider", "crawler", "archiver"}

// hasServiceAffix reports whether a word in lower case is named as scrapers and monitors are.
func hasServiceAffix(word string) bool {
	return strings.HasPrefix(word, "pingdom") || endsInSuffix(word, "scraper") || endsInSuffix(word, "synthetics")
}

func isDeviceWord(word string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(word, prefix) }
	return deviceWords[word] || strings.HasSuffix(word, "browser") || slices.ContainsFunc(devicePrefixes, hasPrefix)
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
