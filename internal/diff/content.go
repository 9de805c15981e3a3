package diff

import (
	"slices"
	"time"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
)

const unsealRetryInterval = 20 * time.Second

// preparePulls tries the service accounts and their pull secrets ahead of the first grants, which do not need them to succeed.
// A pod gets its account's pull secrets only when it is made.
func (b *builder) preparePulls() {
	if len(b.present.List) > 0 {
		return
	}
	pulled := map[string]bool{}
	for _, account := range b.ns.Spec.ServiceAccounts {
		for _, name := range account.ImagePullSecrets {
			pulled[string(name)] = true
		}
	}
	for _, obj := range b.desired.Objects {
		needed := obj.Kind == object.ServiceAccount || pulled[obj.Name] && (obj.Kind == object.Secret || obj.DeliversSecret)
		if needed && obj.Addon == "" && len(obj.After) == 0 {
			b.apply(obj)
		}
	}
}

// checkSecrets amends the step for an object that reads or delivers a Secret.
func (b *builder) checkSecrets(step Step, want render.Object) Step {
	step, first := CheckSecrets(step, want, b.observed, b.ns.Now)
	if first != nil && b.verdict(object.Content) == resolve.Write {
		b.add(*first)
	}
	return step
}

// CheckSecrets amends Put's step for an object that reads or delivers a Secret, and may name a step to take before it.
func CheckSecrets(step Step, want render.Object, observed Observed, now time.Time) (amended Step, first *Step) {
	if want.DeliversSecret {
		return checkDelivery(step, observed, now)
	}
	// A store is made only once its credentials exist, as its controller would wait minutes before it looked again.
	switch credentials, looked := observed.Secrets[want.ReadsSecret]; {
	case !looked, credentials.Object != nil:
		return step, nil
	case credentials.Err != nil:
		return Step{Ref: step.Ref, err: credentials.Err}, nil
	default:
		return report(step.Ref, object.Failed(v1alpha1.ReasonSecretFailed,
			"the Secret %q that credentialsRef names does not exist; create it, or declare it as a sealed secret", want.ReadsSecret)), nil
	}
}

func checkDelivery(step Step, observed Observed, now time.Time) (amended Step, first *Step) {
	current, secret := observed.Ours(step.Ref), observed.Secrets[step.Name]
	switch {
	case secret.Err != nil:
		return Step{Ref: step.Ref, err: secret.Err}, nil
	case secret.Object == nil:
		step.health = new(object.Waiting("waiting for the Secret to appear"))
	default:
		controller := metav1.GetControllerOfNoCopy(secret.Object)
		delivered := secret.Object.GetAnnotations()[v1alpha1.AnnotationDelivered] == step.Body.GetNamespace()+"/"+step.Name
		switch {
		// One without a controller was restored from a backup.
		case controller != nil && controller.Kind == step.Kind.Name() && controller.Name == step.Name, delivered && controller == nil:
			step.health = secret.Trouble
		case delivered:
			step.Held = "waiting for the Secret of the former " + controller.Kind + " to go"
		default:
			// External Secrets would overwrite the foreign Secret, and Sealed Secrets would not notice it going.
			conflict := object.Failed(v1alpha1.ReasonResourceConflict,
				"a Secret %q exists that was not made for this entry, so it is left alone; delete it, or rename the entry", step.Name)
			return report(step.Ref, conflict), &Step{Ref: step.Ref, Action: Delete, incidental: true}
		}
	}
	if current != nil && step.Held == "" && step.Kind.Health(current).ControllerGaveUp && observed.settled(step.Ref, current, step.Body) {
		return step, new(unsealAgain(step.Ref, now))
	}
	return step, nil
}

// unsealAgain changes the template, the only thing that the Sealed Secrets controller wakes for.
func unsealAgain(ref object.Ref, now time.Time) Step {
	step := Change(ref, func(obj object.Object) {
		template := &obj.(*sealed.SealedSecret).Spec.Template
		if last, _ := time.Parse(time.RFC3339, template.Annotations[v1alpha1.AnnotationRetried]); now.Sub(last) >= unsealRetryInterval {
			metav1.SetMetaDataAnnotation(&template.ObjectMeta, v1alpha1.AnnotationRetried, now.UTC().Format(time.RFC3339))
		}
	})
	step.incidental = true
	return step
}

// pruneContent keeps what an add-on had until its new objects have rolled out,
// since old pods still mount the old ConfigMaps, and all of it while it cannot be rendered.
func (b *builder) pruneContent() {
	leftovers := b.leftovers(object.Content)
	// A ConfigMap goes last, after the workloads that name it.
	isConfigMap := func(ref object.Ref) bool { return ref.Kind == object.ConfigMap }
	configMaps := slices.DeleteFunc(slices.Clone(leftovers), func(ref object.Ref) bool { return !isConfigMap(ref) })
	for _, ref := range append(slices.DeleteFunc(leftovers, isConfigMap), configMaps...) {
		if from := b.ns.Previous.Templated[ref].Template; from != "" {
			b.speak(b.pruneTemplated(ref, from))
			continue
		}
		step := b.prune(ref)
		if current := b.observed.Ours(ref); current != nil && (ref.Kind.InAddons || ref.Kind.Applied()) && step.Held == "" {
			kept := ref.Kind.Health(current)
			if kept.OK() || isUnread(current) {
				kept = noted("kept until its add-on has rolled out")
			}
			rollouts, renders := b.rolloutsFor(ref, current)
			if step.Needs, step.meanwhile = append(step.Needs, rollouts...), &kept; !renders {
				step = report(ref, kept)
			}
		}
		b.speak(step)
	}
}

// rolloutsFor lists the steps of the add-on that a leftover belonged to, and reports whether that can be rendered.
func (b *builder) rolloutsFor(ref object.Ref, leftover object.Object) (rollouts []int, renders bool) {
	owner := leftover.GetAnnotations()[v1alpha1.AnnotationAddon]
	// Only a service account or a copy can come from the spec; any other object with no add-on has lost its annotation.
	fromSpec := ref.Kind == object.ServiceAccount || leftover.GetAnnotations()[v1alpha1.AnnotationCopyOf] != ""
	mayOwn := func(addon string) bool { return addon != "" && (addon == owner || owner == "" && !fromSpec) }
	for _, obj := range b.desired.Objects {
		if mayOwn(obj.Addon) {
			rollouts = append(rollouts, b.stepFor[obj.Ref])
		}
	}
	return rollouts, !slices.ContainsFunc(b.desired.Addons, func(addon render.Addon) bool { return addon.Problem != nil && mayOwn(addon.Name) })
}
