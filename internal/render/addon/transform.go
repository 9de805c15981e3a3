package addon

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/zoperator/zoperator/internal/object"
)

// transform follows the steps of a kustomization that come after its patches.
func (f *forecast) transform(k kustomization, objects []*outline) error {
	if err := f.rename(k, objects); err != nil {
		return err
	}
	labels := k.Labels
	if common := k.CommonLabels; len(labels)+len(common) > 0 { //nolint:staticcheck // Users still write commonLabels.
		labels = append(labels[:len(labels):len(labels)], types.Label{Pairs: common, IncludeSelectors: true})
	}
	for _, label := range labels {
		if err := f.label(label, objects); err != nil {
			return fmt.Errorf("labels: %w", err)
		}
	}
	for _, o := range objects {
		o.addCommon(o.annotations, k.CommonAnnotations, o.templatePlaces())
		if err := f.spend(o.labelling(len(k.CommonAnnotations), usualFields, o.templatePlaces())); err != nil {
			return fmt.Errorf("commonAnnotations: %w", err)
		}
	}
	// Kustomize refuses an entry of replicas that matches nothing.
	if err := f.spend(float64(len(k.Replicas)) * scaling(objects)); err != nil {
		return fmt.Errorf("replicas: %w", err)
	}
	for i, image := range k.Images {
		if err := f.image(fmt.Sprintf("%s: images[%d]", k.file, i), image, objects); err != nil {
			return fmt.Errorf("images: %w", err)
		}
	}
	return nil
}

func (f *forecast) rename(k kustomization, objects []*outline) error {
	cost := 0.0
	for _, o := range objects {
		for _, change := range []string{k.Namespace, k.NamePrefix, k.NameSuffix} {
			if change != "" {
				o.remember()
				o.shape.bytes += float64(len(change))
				cost += o.renaming()
			}
		}
		o.namespace, o.name = cmp.Or(k.Namespace, o.namespace), k.NamePrefix+o.name+k.NameSuffix
		// Kustomize spares some kinds, none of which has a row in the table.
		if kind := object.Named(o.kind); (kind == nil || !kind.InAddons) && k.Namespace+k.NamePrefix+k.NameSuffix != "" {
			o.vague = true
		}
	}
	if k.Namespace != "" {
		cost += 2 * collecting(objects)
	}
	return f.spend(cost)
}

// templatePlaces is in how many places an object takes what also goes to pod templates.
func (o *outline) templatePlaces() float64 {
	if o.kind == configMapKind {
		return 1
	}
	return 3
}

func (f *forecast) label(label types.Label, objects []*outline) error {
	fields := float64(len(label.FieldSpecs)) + 1
	spread := label.IncludeSelectors || label.IncludeTemplates || label.IncludeVolumeClaimTemplates
	if spread {
		fields += usualFields
	}
	if err := f.spend(configuringLabels(fields)); err != nil {
		return err
	}
	for _, o := range objects {
		places := 1.0
		if spread {
			places = o.templatePlaces() + o.shape.selectors
		}
		for _, spec := range label.FieldSpecs {
			if spec.Kind != "" && spec.Kind != o.kind && !o.vague {
				continue
			}
			clear(o.skeleton)
			// A path of the author's own is made in every item of each list on its way.
			depth, copies := float64(strings.Count(spec.Path, "/")+1), 1+o.shape.items
			o.shape.nodes += copies * 2 * depth
			o.shape.bytes += copies * float64(len(spec.Path))
			o.shape.nesting += copies * depth * (depth*nodeSize + shapeOfPairs(label.Pairs).nesting)
			places += copies
			if top, _, _ := strings.Cut(strings.TrimLeft(spec.Path, "/ "), "/"); top == "" || top == "metadata" {
				o.vague, o.headFields = true, o.headFields+float64(len(label.Pairs))
			}
		}
		o.addCommon(o.labels, label.Pairs, places)
		if err := f.spend(o.labelling(len(label.Pairs), fields, places)); err != nil {
			return err
		}
	}
	return nil
}

func (f *forecast) image(where string, image types.Image, objects []*outline) error {
	if err := f.spend(retagging(image, objects)); err != nil {
		return err
	}
	// Kustomize reads the name as a regular expression, which any tag and digest may follow.
	pattern, err := regexp.Compile("^" + image.Name + `(:[-\w.{}]*)?(@[^@/]*)?$`)
	used := false
	for _, o := range objects {
		for i, present := range o.images {
			if err != nil || !pattern.MatchString(present) {
				continue
			}
			used, o.images[i] = true, retagged(present, image)
			o.shape.bytes += float64(len(image.NewName) + len(image.NewTag) + len(image.Digest) + 2*len(image.TagSuffix))
		}
	}
	f.note(where, used, fmt.Sprintf("changes nothing, since no container has the image %s. Correct the name, or remove the entry",
		clip(fmt.Sprintf("%q", image.Name), longestQuote)))
	return nil
}

func retagged(present string, change types.Image) string {
	name, tag, digest := util.SplitImageName(present)
	switch {
	case change.NewTag != "" || change.Digest != "":
		tag, digest = change.NewTag, change.Digest
	case change.TagSuffix != "":
		tag, digest = tag+change.TagSuffix, ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(cmp.Or(change.NewName, name)+":"+tag, ":")+"@"+digest, "@")
}
