package yamlsize

import "fmt"

// Limits are the most that each field of a Size may be. Zero is no limit.
type Limits struct {
	Bytes, Nodes, Documents, Depth, Width int64
}

// LimitError tells a text that is past a limit from one that does not parse.
// Its message names the limit, quotes no input, and reads on from a file's name.
type LimitError struct{ message string }

func (e *LimitError) Error() string { return e.message }

func exceeded(format string, limit int64) error { return &LimitError{fmt.Sprintf(format, limit)} }

func past(value, limit int64) bool { return limit > 0 && value > limit }

// Check returns a *LimitError if the size is past a limit.
func (l Limits) Check(size Size) error {
	switch {
	case past(size.Depth, l.Depth):
		return exceeded("is nested deeper than the limit of %d levels", l.Depth)
	case past(size.Width, l.Width):
		return exceeded("has a mapping with more than the limit of %d keys", l.Width)
	case past(size.Documents, l.Documents):
		return exceeded("has more than the limit of %d documents", l.Documents)
	case past(size.Nodes, l.Nodes):
		return exceeded("has more than the limit of %d keys and values, with YAML aliases expanded", l.Nodes)
	case past(size.Bytes, l.Bytes) && l.Bytes%(1<<20) == 0:
		return exceeded("grows past the limit of %d MiB, with YAML aliases expanded", l.Bytes>>20)
	case past(size.Bytes, l.Bytes):
		return exceeded("grows past the limit of %d KiB, with YAML aliases expanded", l.Bytes>>10)
	default:
		return nil
	}
}
