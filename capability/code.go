package capability

// A Code sorts failures by what a caller can do about them. Each transport maps it, through one table.
type Code string

// The codes.
const (
	Failed          Code = "failed"
	Invalid         Code = "invalid"
	TooLarge        Code = "too_large"
	NotFound        Code = "not_found"
	Conflict        Code = "conflict"
	Unauthenticated Code = "unauthenticated"
	Denied          Code = "denied"
	RateLimited     Code = "rate_limited"
	Unavailable     Code = "unavailable"
	Timeout         Code = "timeout"
	Canceled        Code = "canceled"
	Internal        Code = "internal"
)

type mapping struct {
	code    Code
	http    int
	connect string
	exit    int
}

var mappings = [...]mapping{
	{Failed, 422, "failed_precondition", 1},
	{Invalid, 400, "invalid_argument", 2},
	{TooLarge, 413, "resource_exhausted", 2},
	{NotFound, 404, "not_found", 3},
	{Conflict, 409, "aborted", 4},
	{Unauthenticated, 401, "unauthenticated", 5},
	{Denied, 403, "permission_denied", 5},
	{RateLimited, 429, "resource_exhausted", 75},
	{Unavailable, 503, "unavailable", 75},
	{Timeout, 504, "deadline_exceeded", 75},
	{Canceled, 499, "canceled", 130},
	{Internal, 500, "internal", 70},
}

// mapping treats a code from a newer server as Internal.
func (c Code) mapping() mapping {
	for _, m := range mappings {
		if m.code == c {
			return m
		}
	}
	return Internal.mapping()
}

// HTTPStatus is the code's status on REST.
func (c Code) HTTPStatus() int { return c.mapping().http }

// ConnectCode is the code's name in the Connect protocol.
func (c Code) ConnectCode() string { return c.mapping().connect }

// ExitStatus is the code's exit status on the command line.
func (c Code) ExitStatus() int { return c.mapping().exit }

// Enum lists every code.
func (Code) Enum() []Code {
	codes := make([]Code, len(mappings))
	for i, m := range mappings {
		codes[i] = m.code
	}
	return codes
}
