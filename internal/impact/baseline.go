package impact

import (
	"context"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/survey"
)

// findByBaseline names the objects that lose their exception, or their entry in a list of the policy.
func findByBaseline(ctx context.Context, api client.Reader, changes []Change) (hits []Hit, _ error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !admissionpolicy.LiftsLess(c.Before, c.After) })
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.After.Name
	}
	surveys, err := survey.Read(ctx, api, names)
	for _, change := range changes {
		found := surveys[change.After.Name]
		found.Breaches = slices.DeleteFunc(found.Breaches, func(breach admissionpolicy.Breach) bool {
			ofDefaults := breach.Exception == v1alpha1.ExceptionNoIsolation || breach.Exception == v1alpha1.ExceptionPodSecurity
			return ofDefaults || !lifted(breach, change.Before) || lifted(breach, change.After)
		})
		var refused []string
		needs := found.Needs(change.After)
		for _, exception := range slices.Sorted(maps.Keys(needs)) {
			refused = append(refused, admissionpolicy.Describe(needs[exception])+" without "+string(exception))
		}
		if refused != nil {
			hits = append(hits, Hit{change.After.Name, WorkloadsRefused, "the baseline refuses what is there now, such as " + strings.Join(refused, "; ") + stillWorks})
		}
	}
	return hits, err
}

func lifted(breach admissionpolicy.Breach, namespace *corev1.Namespace) bool {
	return breach.AllowedIn(namespace) || slices.Contains(admissionpolicy.ExceptionsOn(namespace), breach.Exception)
}
