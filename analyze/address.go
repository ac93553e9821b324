package analyze

// An Address says where a request in a server's log came from. Other requests have the zero value.
type Address struct {
	IP    string
	Check AddressCheck
}

// An AddressCheck says how an address compares with those that were given for the crawler that the request names.
type AddressCheck string

// The results of the check, as the tables spell them.
const (
	AddressUnchecked    AddressCheck = "unchecked"  // no addresses were given
	AddressMissing      AddressCheck = "no_address" // the request shows none but those of proxies
	AddressInRange      AddressCheck = "in_range"
	AddressOutsideRange AddressCheck = "outside_range"
)

// key tells apart the clients that have one name. All the addresses in a crawler's range count as one.
func (a Address) key() string {
	if a.Check == AddressInRange {
		return string(AddressInRange)
	}
	return a.IP
}
