// Package loss compares what a namespace allows and limits before a move with what it does afterwards. It is pure.
package loss

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/zoperator/zoperator/internal/object"
)

// Loss is one thing that a move takes away, or stops refusing. Namespace and Who may be empty.
type Loss struct{ Namespace, Who, What string }

// ID is short enough to record thousands.
func (l Loss) ID() string { return digest(8, l.Namespace, l.Who, l.What) }

func digest(size int, parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:size])
}

// Group has the losses that say the same.
type Group struct {
	// Code changes with the text, so that accepting one accepts nothing that was not shown.
	Code, Text string
	Losses     []Loss
}

// Grouped keeps the order in which each text first comes.
func Grouped(losses []Loss) (groups []Group) {
	at := map[string]int{}
	for _, one := range losses {
		if _, seen := at[one.What]; !seen {
			at[one.What], groups = len(groups), append(groups, Group{Text: one.What})
		}
		groups[at[one.What]].Losses = append(groups[at[one.What]].Losses, one)
	}
	for i := range groups {
		group := &groups[i]
		if who := group.distinct(func(l Loss) string { return l.Who }); who != "" {
			group.Text += ": " + who
		}
		if where := group.distinct(func(l Loss) string { return l.Namespace }); where != "" {
			group.Text += " (in " + where + ")"
		}
		group.Code = digest(3, group.Text)
	}
	return groups
}

func (g Group) distinct(part func(Loss) string) string {
	var all []string
	for _, one := range g.Losses {
		if text := part(one); text != "" {
			all = append(all, text)
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), ", ")
}

// Contents are a namespace's Roles, RoleBindings, ResourceQuotas, LimitRanges and NetworkPolicies.
type Contents []object.Object

func only[T object.Object](contents Contents) (found []T) {
	for _, obj := range contents {
		if typed, is := obj.(T); is {
			found = append(found, typed)
		}
	}
	return found
}
