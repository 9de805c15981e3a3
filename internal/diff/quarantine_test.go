package diff_test

import (
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
)

// anyQuarantine is an edit that also begins a quarantine. Its rights to come are those of a tenant with the responders as its only members.
func anyQuarantine(seed int) edit {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	old, config, responders := anyConfig(random), anyConfig(random), anyConfig(random).Spec.Members
	e := edit{random: random, config: config, before: provisioned(old, now)}
	config.Spec.Quarantine = &v1alpha1.Quarantine{Reason: "INC-1", Responders: responders}
	switch seed % 4 {
	case 0:
		config.Annotations = map[string]string{v1alpha1.AnnotationPaused: "true"}
	case 1:
		config.Spec.Profile = "missing"
	case 2:
		config.DeletionTimestamp = new(metav1.NewTime(now))
		for i := range responders {
			responders[i].ExpiresAt = nil
		}
	}
	e.was = e.before.rights()
	e.will = provisioned(configWith(v1alpha1.UserConfigSpec{ClusterRoles: []v1alpha1.TenantRole{}, Members: responders}), now.Add(time.Hour)).rights()
	return e
}

func TestAQuarantineClosesWithNoOtherWrite(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		e := anyQuarantine(seed)
		c := maps.Clone(e.before)
		fails := func(request diff.Request) bool {
			return request.Grants || request.Verb == "delete" || request.Kind == object.Namespace
		}
		c.take(e.random, diff.Revocations(e.resolve(c), c.observed()), fails, func(diff.Request) {})
		require.True(t, c.rights().within(e.was.and(e.will)), "seed %d", seed)
		require.True(t, render.IsClosed(c[render.NetworkPolicyRef]), "seed %d", seed)
	}
}

func TestAQuarantineChangesNoEvidenceAndItsLiftGivesWhatTheSpecSays(t *testing.T) {
	t.Parallel()
	later := now.Add(time.Hour)
	for seed := range seeds {
		e := anyQuarantine(seed)
		c := maps.Clone(e.before)
		check := func(request diff.Request) {
			require.True(t, c.rights().within(e.was.or(e.will)), "seed %d: %s %s", seed, request.Verb, request.Ref)
		}
		c.take(e.random, e.steps(c), func(diff.Request) bool { return e.random.IntN(3) == 0 }, check)
		c.take(e.random, e.steps(c), never, check)
		require.True(t, c.rights().within(e.will) && e.will.within(c.rights()), "seed %d", seed)
		require.True(t, render.IsClosed(c[render.NetworkPolicyRef]), "seed %d", seed)
		evidence := maps.Clone(e.before)
		delete(evidence, render.NetworkPolicyRef)
		delete(evidence, namespaceRef)
		require.True(t, c.holds(evidence, object.Guardrail) && c.holds(evidence, object.Content), "seed %d", seed)
		require.Zero(t, c.converge(c.input(e.config, later)), "seed %d", seed)

		lifted := configWith(e.config.Spec)
		lifted.Spec.Quarantine, lifted.Spec.Profile = nil, ""
		c.converge(c.input(lifted, later))
		require.Equal(t, provisionedAfter(c, lifted, later), c, "seed %d", seed)
	}
}
