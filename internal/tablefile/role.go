package tablefile

import "slices"

// A role is what a column is read for.
type role int

const (
	urlRole role = iota // the URL, or in a server's log the path
	timeRole
	clockRole // the time of day, where timeRole has only the date
	statusRole
	fileRole
	offsetRole
	lengthRole
	weightRole
	idRole
	anyRole // a column that is read only to count the rows of a table with no URLs
	precisionRole
	schemeRole // This and the later roles describe a request.
	tlsRole
	hostRole
	portRole
	queryRole
	userAgentRole // This and the later roles are read only with Options.Requests.
	clientKindRole
	inputKindRole
	reasonRole
	methodRole
	referrerRole
	clientIPRole
	redirectRole
	contentTypeRole
	forwardedForRole
	peerRole // the address that connected, where clientIPRole is one that the server took from a header
	secondsRole
	millisRole
	requestIDRole
	levelRole
	exclusionRole
	roleCount
)

// roleNames are the names under which the user is told of the chosen columns.
var roleNames = [roleCount]string{
	urlRole: "url", timeRole: "time", clockRole: "time_of_day", statusRole: "status", schemeRole: "scheme",
	hostRole: "host", portRole: "port", queryRole: "query", userAgentRole: "user_agent", methodRole: "method",
	referrerRole: "referrer", clientIPRole: "client_ip", redirectRole: "redirect", contentTypeRole: "content_type",
	forwardedForRole: "forwarded_for", peerRole: "peer", secondsRole: "duration", millisRole: "duration_ms",
	requestIDRole: "request_id", levelRole: "level",
}

// roleOf returns the role with one of the names of roleNames, or "path".
func roleOf(name string) role {
	if name == "path" {
		return urlRole
	}
	return role(slices.Index(roleNames[:], name))
}
