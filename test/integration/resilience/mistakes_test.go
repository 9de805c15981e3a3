package resilience

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

const shortPeriod = 8 * time.Second

// stickPreview leaves the tenant a requested namespace that never finishes terminating.
func stickPreview(x *fixture.Tenant) *fixture.Tenant {
	request := x.Request(requestName).AsAdmin()
	fixture.Eventually(x.T, func(c *assert.CollectT) {
		require.NoError(c, x.API.Create(x.T.Context(), request.With("spec: {lifetime: 1h}")))
	})
	request.Ready().For.Child("ConfigMap/held").Create("metadata: {finalizers: [example.com/hold]}")
	request.Delete()
	return request.For
}

// absence is a time in which Git declared no tenant for some namespaces. Until is zero while it lasts.
type absence struct{ from, until time.Time }

// victim is a team with data, whose admins make mistakes.
type victim struct {
	// Tenant is the one that Git has, or had last.
	*fixture.Tenant
	namespaces []*fixture.Tenant
	period     time.Duration
	absences   []absence
}

func (v *victim) pruned() bool {
	return len(v.absences) > 0 && v.absences[len(v.absences)-1].until.IsZero()
}

func (v *victim) spec() string {
	spec := fmt.Sprintf("namespace: {name: %s}\nnamespaces: [{name: prod, namespace: {name: %s}}]\n%s", v.namespaces[0].NS, v.namespaces[1].NS, selfService)
	if v.period == shortPeriod {
		spec += fmt.Sprintf("\ndeletionPolicy: Delete\ndeletionGracePeriod: %s", shortPeriod)
	}
	return spec
}

func (v *victim) prune() {
	if !v.pruned() {
		v.absences = append(v.absences, absence{from: time.Now()})
		v.Delete()
	}
}

// revert does nothing while the UserConfig is still being deleted, as with a GitOps tool.
func (v *victim) revert() {
	if _, err := v.Read(); apierrors.IsNotFound(err) {
		v.Apply(v.spec())
		v.absences[len(v.absences)-1].until = time.Now()
	}
}

// rename declares the new tenant before the old one goes, so that the namespaces are never without one.
func (v *victim) rename() {
	if v.pruned() {
		return
	}
	old := v.Tenant
	v.Tenant = v.Env.Pick(v.T)
	v.Apply(v.spec())
	old.Delete()
	for _, in := range v.namespaces {
		require.NoError(v.T, client.IgnoreNotFound(in.Space().TryPatch("metadata: {annotations: {"+v1alpha1.AnnotationAdopt+": "+v.Name+"}}")))
	}
}

// explains reports whether an absence of a whole period ended no sooner than just before the deletion, which is known to a second.
func (v *victim) explains(deleted time.Time) bool {
	const underWay = 2*hangTime + 2*time.Second
	for _, away := range v.absences {
		if deleted.Add(time.Second).After(away.from.Add(v.period)) && (away.until.IsZero() || deleted.Before(away.until.Add(underWay))) {
			return true
		}
	}
	return false
}

func TestNoMistakeOrOutageDeletesAUsedNamespaceBeforeItsPeriod(t *testing.T) {
	const teams, rounds = 12, 10
	e := fixture.Dedicated(t).RunManager(t)
	history, owners := e.WatchHistory(t, e.Object(t, "", "Namespace")), map[types.UID]*victim{}
	var victims []*victim
	for i := range teams {
		x := e.Pick(t)
		v := &victim{Tenant: x, namespaces: []*fixture.Tenant{x, x.Further("prod")}, period: []time.Duration{shortPeriod, fixture.Week}[i%2]}
		if v.Apply(v.spec()).Ready(); i%3 == 0 {
			stickPreview(x)
		}
		for _, in := range v.namespaces {
			in.KeepData()
			owners[in.Space().Get().GetUID()] = v
		}
		victims = append(victims, v)
	}

	t.Log("-chaos-seed", *chaosSeed)
	dice := rand.New(rand.NewPCG(*chaosSeed, 2))
	faults := &saboteur{random: rand.New(rand.NewPCG(*chaosSeed, 3)), dealt: map[apiFault]int{}}
	faults.newRound()
	e.Proxy.Intercept(faults.intercept)
	for round := range rounds {
		outage := round%4 == 2
		if faults.newRound(); outage {
			e.Manager.Kill()
		}
		for _, v := range victims {
			[]func(){v.prune, v.revert, v.revert, v.rename, func() {}}[dice.IntN(5)]()
		}
		if over := time.Now().Add(shortPeriod + 2*time.Second); outage {
			fixture.Eventually(t, func(c *assert.CollectT) { require.True(c, time.Now().After(over), "the outage is to outlast a period") })
			e.Proxy.Intercept(nil) // A manager that meets a fault as it starts exits, to be started again.
			e.RunManager(t).Proxy.Intercept(faults.intercept)
		}
		e.Idle(t, 1)
	}

	// Every mistake can be undone, and every short period ends.
	e.Proxy.Intercept(nil)
	for _, v := range victims {
		fixture.Eventually(t, func(c *assert.CollectT) { v.revert(); require.False(c, v.pruned()) })
	}
	for _, v := range victims {
		v.Ready()
		v.prune()
	}
	last := e.Object(t, "", "Namespace/last")
	for _, v := range victims {
		if v.Goes(); v.period == shortPeriod {
			v.namespaces[0].Space().Goes()
		}
	}
	last.Create("{}")
	deleted := 0
	for _, moment := range history.Until(func(m fixture.Moment) bool { return m.GetName() == last.Name }) {
		if v, when := owners[moment.GetUID()], moment.GetDeletionTimestamp(); v != nil && when != nil {
			deleted++
			require.True(t, v.explains(when.Time), "%s was deleted at %s, with a period of %s and the absences %v", moment.GetName(), when, v.period, v.absences)
		}
	}
	require.Positive(t, deleted, "no period ended, so nothing was checked")
}
