package weburl

import "strings"

// WithOtherScheme returns the origin of the host's other web scheme, on its default port.
// It reports false for an origin that is neither http nor https.
func (o Origin) WithOtherScheme() (Origin, bool) {
	switch o.Scheme {
	case "http":
		return Origin{Scheme: "https", Host: o.Host}, true
	case "https":
		return Origin{Scheme: "http", Host: o.Host}, true
	}
	return Origin{}, false
}

// WithOtherHost returns the origin with "www." added to its host or removed from it, on the default port.
// It reports false for an address, and where that would make or undo "www.www.".
func (o Origin) WithOtherHost() (Origin, bool) {
	other := Origin{Scheme: o.Scheme, Host: o.Site()}
	if other.Host == o.Host {
		other.Host = "www." + o.Host
	}
	isDoubled := strings.HasPrefix(o.Host, "www.www.") || strings.HasPrefix(other.Host, "www.www.")
	return other, o.Host != "" && !o.isIP() && !isDoubled
}

// Siblings returns the origins that may stand in for this one, in order of preference: the other
// scheme of its host, and then the other host with the same scheme and with the other.
func (o Origin) Siblings() []Origin {
	otherScheme, isWeb := o.WithOtherScheme()
	if !isWeb {
		return nil
	}
	otherHost, hasOther := o.WithOtherHost()
	if !hasOther {
		return []Origin{otherScheme}
	}
	return []Origin{otherScheme, otherHost, {Scheme: otherScheme.Scheme, Host: otherHost.Host}}
}
