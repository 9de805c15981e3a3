// Package manifests finds our resources in users' files, however those were saved.
package manifests

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// Place is where something stands in the input.
type Place struct {
	File string `json:"file"`
	// Document counts from 1, and is 0 for the file as a whole.
	Document int    `json:"document,omitempty"`
	Path     string `json:"path,omitempty"`
}

// Within returns the place of a field below this one.
func (p Place) Within(path string) Place {
	p.Path = strings.Trim(p.Path+"."+path, ".")
	return p
}

func (p Place) String() string {
	text := p.File
	if p.Document > 0 {
		text += fmt.Sprintf(", document %d", p.Document)
	}
	if p.Path != "" {
		text += ", " + p.Path
	}
	return text
}

// Problem is a reason why the input is not valid.
type Problem struct {
	Place
	Message string `json:"message"`
	// Fatal means that some of the input was not read, so that what it holds is unknown.
	Fatal bool `json:"-"`
}

func (p Problem) Error() string { return p.String() + ": " + p.Message }

// Manifest is one of our resources, or a ClusterRole.
type Manifest struct {
	Place
	Kind, Namespace, Name string
	// JSON is the whole object. Decoded, a fleet would take ten times the memory.
	JSON []byte
}

// Source is all that is kept of a Secret or a ConfigMap.
type Source struct {
	v1alpha1.Copy
	// Shareable is the value of its label.
	Shareable string
}

// Input is what some files hold. Objects of other kinds are passed over.
type Input struct {
	Manifests []Manifest
	Sources   []Source
	Problems  []Problem
	Notices   []Notice

	// kinds, if it is set, has those to collect in the place of ours.
	kinds []schema.GroupVersionKind
}

func (in *Input) refuse(place Place, format string, args ...any) {
	in.Problems = append(in.Problems, Problem{Place: place, Message: fmt.Sprintf(format, args...)})
}

// Add appends what other files hold.
func (in *Input) Add(other Input) {
	in.Manifests, in.Problems = append(in.Manifests, other.Manifests...), append(in.Problems, other.Problems...)
	in.Sources, in.Notices = append(in.Sources, other.Sources...), append(in.Notices, other.Notices...)
}

// Fatal returns the problem of input that cannot be read, or is past a limit.
func Fatal(place Place, err error) Problem {
	return Problem{Place: place, Message: err.Error(), Fatal: true}
}

func refused(place Place, err error) Input { return Input{Problems: []Problem{Fatal(place, err)}} }
