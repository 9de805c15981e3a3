package addon

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// The prices here are nanoseconds of one core, rounded up from BenchmarkTheDearestAdmittedInputs. They are
// constants and not a clock, so that every manager and the CLI admit the same add-ons.
const (
	microsecond = 1e3
	millisecond = 1e6

	mostCost = 5000 * millisecond

	folderCost   = 3 * millisecond
	stepCost     = 300 * microsecond
	documentCost = 20 * microsecond
	// usualFields is about how many fields Kustomize's own tables list for labels.
	usualFields = 50
)

// mostNodes bounds memory: Kustomize holds well over a kilobyte for each key and value at its peak.
const mostNodes = 120_000

var errTooManyNodes = fmt.Errorf("takes the add-on past the limit of %d keys and values, with YAML aliases expanded", mostNodes)

var errTooCostly = errors.New("takes the add-on past the limit of an estimated 5 seconds of rendering; " +
	"use fewer objects and patches, less nesting, and shorter lists and mappings")

type budget struct{ spent float64 }

func (b *budget) spend(cost float64) error {
	if b.spent += cost; b.spent <= mostCost {
		return nil
	}
	return errTooCostly
}

func square(x float64) float64 { return x * x }

// loading is parsing YAML, here and in Kustomize.
func (s shape) loading() float64 {
	return 3*microsecond*s.nodes + 50*s.bytes + 2*s.nesting + 700*(s.copies+s.relisted) + 9*square(s.width) + 2*microsecond*square(s.repeats)
}

// rewriting is turning an object into JSON, or back.
func (s shape) rewriting() float64 {
	return 150*microsecond + 6*microsecond*s.nodes + 40*s.bytes + 2*s.nesting + 3*square(s.width) + 2*microsecond*square(s.repeats)
}

// merging is a strategic merge, which walks the whole object whatever the patch holds.
func (s shape) merging() float64 {
	if s.anyListMerges {
		s.length += s.plainLength
	}
	return 100*microsecond + 4*microsecond*s.nodes + 10*s.bytes + 2*s.nesting + 20*square(s.width) + 1500*square(s.length)
}

// annotating is setting an annotation or a label, for which Kustomize writes them all anew.
func (o *outline) annotating() float64 {
	keys := float64(len(o.annotations) + len(o.labels))
	return 10*microsecond + 2*microsecond*keys + 10*square(keys)
}

func (o *outline) generating() float64 {
	return 3*microsecond*o.shape.nodes + 50*o.shape.bytes + 10*square(o.shape.width) + o.annotating()
}

func (o *outline) renaming() float64 { return 50*microsecond + 20*o.identifying() }

// identifying is reading an object's present identity.
func (o *outline) identifying() float64 {
	return 600 + 15*o.headFields + float64(len(o.apiVersion)+len(o.kind))
}

// recalling is reading all the identities that an object has had.
func (o *outline) recalling() float64 {
	return o.identifying() + 10*float64(len(o.annotations)) + float64(len(o.former))*(200+float64(len(o.name)+len(o.namespace)))
}

func sum(objects []*outline, price func(*outline) float64) (total float64) {
	for _, o := range objects {
		total += price(o)
	}
	return total
}

// searching is one search through the objects.
func searching(objects []*outline) float64 { return sum(objects, (*outline).recalling) }

// collecting is making a list of the objects, in which each is compared with those before it.
func collecting(objects []*outline) float64 {
	return float64(len(objects)) * sum(objects, (*outline).identifying) / 2
}

func scaling(objects []*outline) float64 { return stepCost + 7*searching(objects) }

func selecting(target *types.Selector, objects []*outline) float64 {
	cost := 0.0
	for _, pattern := range []string{target.Group, target.Version, target.Kind, target.Name, target.Namespace} {
		cost += 2*compiling(pattern) + sum(objects, func(o *outline) float64 {
			return 2 * matching(pattern, len(o.apiVersion)+len(o.kind)+len(o.name)+len(o.namespace)+len(o.former[0].name))
		})
	}
	// Kustomize parses the selectors anew for each object.
	selectors := float64(len(target.LabelSelector) + len(target.AnnotationSelector))
	return cost + sum(objects, func(o *outline) float64 { return 500*selectors + 200*float64(len(o.labels)+len(o.annotations)) })
}

var repetition = regexp.MustCompile(`\{(?:\d+,)?(\d+),?\}`)

// instructions bounds the size of a regular expression's program without parsing it, which can itself be slow.
func instructions(pattern string) float64 {
	// Go refuses more, also of repetitions within each other.
	const mostRepetitions = 1000
	copies := 1.0
	for _, match := range repetition.FindAllStringSubmatch(pattern, -1) {
		count, _ := strconv.ParseFloat(match[1], 64) // Too many digits give infinity.
		copies = min(mostRepetitions, copies*max(1, count))
	}
	return float64(len(pattern)) * copies
}

func compiling(pattern string) float64 {
	cost := 500*instructions(pattern) + 100*microsecond*float64(strings.Count(pattern, `\p`)+strings.Count(pattern, `\P`))
	// With the flag i, each character of a range is folded by itself.
	if strings.Count(pattern, "(?") > strings.Count(pattern, "(?:") {
		cost += 5 * millisecond * float64(strings.Count(pattern, "-"))
	}
	return cost
}

func matching(pattern string, length int) float64 {
	if !strings.ContainsAny(pattern, "*+?{|") {
		return 20 * float64(len(pattern))
	}
	return 10 * instructions(pattern) * float64(length)
}

// retagging is an entry of images, for which Kustomize walks every object and compiles the name for each container.
func retagging(image types.Image, objects []*outline) float64 {
	compiled := 40*microsecond + compiling(image.Name)
	return 3*stepCost + compiled + sum(objects, func(o *outline) float64 {
		cost := 20*microsecond + 10*o.identifying() + 300*o.shape.nodes + 5*square(o.shape.width)
		for _, present := range o.images {
			cost += 2*compiled + 3*matching(image.Name, len(present)) + 100*float64(len(present)+len(image.NewName)+len(image.NewTag)+len(image.Digest)+len(image.TagSuffix))
		}
		return cost
	})
}

func configuringLabels(fields float64) float64 {
	return stepCost + 60*microsecond*fields + 50*square(fields)
}

// labelling tries each field for each pair, and searches each place that it finds.
func (o *outline) labelling(pairs int, fields, places float64) float64 {
	return float64(pairs) * (fields*(300+o.identifying()/2) + places*2*microsecond + 10*math.Sqrt(places)*o.shape.width + 100*o.shape.items*min(places-1, fields))
}

// referenceEnds is what following one reference depends on.
type referenceEnds struct{ search, references, longestName float64 }

func endsOfReferences(objects []*outline) referenceEnds {
	ends := referenceEnds{search: searching(objects)}
	for _, o := range objects {
		ends.references += o.shape.references
		ends.longestName = max(ends.longestName, float64(len(o.name)+len(o.namespace)))
	}
	return ends
}

// finishing is hashing an object, following its references, and decoding it.
func (o *outline) finishing(ends referenceEnds) float64 {
	// Each reference is added to an annotation of its target, which is split and joined again for that.
	reference := ends.search + ends.references*(60+ends.longestName) + 200*ends.longestName
	cost := millisecond + 2*o.shape.rewriting() + 4*o.annotating() + o.renaming() + o.shape.references*reference + 3*microsecond*o.shape.items
	if o.kind == configMapKind || o.vague {
		cost += o.shape.merging() + o.annotating() + o.shape.rewriting()
	}
	return cost
}

// finding is looking a file up, for which the file system in memory puts each folder's path together anew.
func finding(name string) float64 {
	return 5 * float64(strings.Count(name, "/")+1) * float64(len(name))
}

// quoting is the worst error from a component: each level quotes the one below, which doubles its backslashes.
func quoting(bytes float64, componentDepth int) float64 {
	if componentDepth < 3 {
		return 0
	}
	return 100 * bytes * math.Exp2(float64(componentDepth))
}

func migrating(corefile string) float64 {
	return microsecond * float64(6*len(corefile)+40*strings.Count(corefile, "\n"))
}
