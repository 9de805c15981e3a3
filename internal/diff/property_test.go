package diff_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/diff"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/resolve"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const seeds = 500

// edit is a namespace as an old spec left it, and a new spec an hour later, in some mode.
type edit struct {
	story         string
	random        *rand.Rand
	before, after cluster
	was, will     rights
	// lasting is what both specs give, with no expiry between.
	lasting rights
	config  *v1alpha1.UserConfig
	renamed bool
}

func anyEdit(seed int) edit {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	old, config := anyConfig(random), anyConfig(random)
	e := edit{random: random, config: config, before: provisioned(old, now), renamed: old.Spec.Identity.Username != config.Spec.Identity.Username}
	switch deleted := new(metav1.NewTime(now)); seed % 12 {
	case 0:
		e.before = cluster{}
	case 1:
		config.Annotations = map[string]string{v1alpha1.AnnotationPaused: "true"}
	case 2:
		config.Spec.Profile = "missing"
	case 3:
		e.before[namespaceRef].SetDeletionTimestamp(deleted)
	case 4:
		config.DeletionTimestamp, config.Spec.DeletionPolicy = deleted, v1alpha1.DeletionPolicyOrphan
	case 5:
		config.DeletionTimestamp, config.Spec.DeletionGracePeriod = deleted, oneOf[v1alpha1.Duration](random, "0s", "")
	}
	e.after = provisionedAfter(e.before, config, now.Add(time.Hour))
	e.was, e.will = e.before.rights(), e.after.rights()
	e.lasting = provisioned(old, now.Add(time.Hour)).rights().and(e.was).and(e.will)
	text, _ := yaml.Marshal([]v1alpha1.UserConfigSpec{old.Spec, config.Spec})
	e.story = fmt.Sprintf("seed %d, from and to:\n%s", seed, text)
	return e
}

func (e edit) resolve(c cluster) resolve.Namespace {
	return resolve.Config(c.input(e.config, now.Add(time.Hour))).Home
}

func (e edit) steps(c cluster) []diff.Step {
	ns := e.resolve(c)
	return diff.Steps(ns, render.Namespace(ns, render.Sources{}), c.observed())
}

// failures has none fail, then each request alone, then many at random.
func (e edit) failures(requests int) []func(diff.Request) bool {
	all := []func(diff.Request) bool{never}
	for nth := range requests {
		count := 0
		all = append(all, func(diff.Request) bool { count++; return count == nth+1 })
	}
	return append(all, func(diff.Request) bool { return e.random.IntN(3) == 0 }, func(diff.Request) bool { return e.random.IntN(2) == 0 })
}

// Every write ends a prefix of the steps, as a crash would. A second pass starts from wherever the first got to.
func TestNoPrefixOfTheStepsGivesTooMuch(t *testing.T) {
	t.Parallel()
	gains, modes := 0, sets.New[resolve.Mode]()
	for seed := range seeds {
		e := anyEdit(seed)
		modes.Insert(e.resolve(e.before).Mode)
		either := e.was.or(e.will)
		for _, fails := range e.failures(maps.Clone(e.before).converge(e.before.input(e.config, now.Add(time.Hour)))) {
			c := maps.Clone(e.before)
			check := func(request diff.Request) {
				if request.Verb == "create" && request.Kind != object.Namespace && request.Kind.WriteGroup != object.Access {
					require.Contains(t, tenancy.Read(c[namespaceRef].(*corev1.Namespace)).Inventory, request.Ref, "made before it was recorded; %s", e.story)
				}
				if request.Kind.WriteGroup == object.Content {
					return
				}
				rights := c.rights()
				require.True(t, rights.within(either), "%s %s gave what neither spec gives; %s", request.Verb, request.Ref, e.story)
				if !rights.within(e.was) {
					gains++
					require.True(t, c.holds(e.after, object.Guardrail), "%s %s left new access without guardrails; %s", request.Verb, request.Ref, e.story)
					require.Equal(t, resolve.Write, e.resolve(e.before).Mode.Verdict(object.Access), e.story)
				}
			}
			for range 2 {
				c.take(e.random, e.steps(c), fails, check)
			}
		}
	}
	require.Greater(t, gains, seeds, "too little was granted to show anything")
	require.Len(t, modes, 7)
}

func TestAnUndisturbedPassDeniesNothingThatBothSpecsGiveAndEndsAtRest(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		e := anyEdit(seed)
		c, mode := maps.Clone(e.before), e.resolve(e.before).Mode
		c.take(e.random, e.steps(c), never, func(request diff.Request) {
			// One binding cannot pass from one user to another and serve both.
			if mode.Verdict(object.Access) != resolve.Remove && mode != resolve.Orphaning && !e.renamed {
				require.True(t, e.lasting.within(c.rights()), "%s %s denied what both give; %s", request.Verb, request.Ref, e.story)
			}
		})
		switch mode {
		case resolve.Active:
			require.Equal(t, e.after, c, e.story)
		case resolve.Incomplete:
			require.True(t, c.holds(e.before, object.Guardrail) && c.holds(e.before, object.Content), e.story)
		case resolve.Deleting:
			continue
		default:
		}
		require.Zero(t, c.converge(c.input(e.config, now.Add(time.Hour))), e.story)
	}
}

func TestASubjectKeepsItsRoleWhileALargerOneCannotBeGranted(t *testing.T) {
	t.Parallel()
	for i, smaller := range roles[:len(roles)-1] {
		c := provisioned(configWith(v1alpha1.UserConfigSpec{ClusterRoles: []v1alpha1.TenantRole{smaller}}), now)
		e, had := edit{config: configWith(v1alpha1.UserConfigSpec{ClusterRoles: roles[i+1:][:1]})}, c.rights()
		c.take(rand.New(rand.NewPCG(0, 0)), e.steps(c), func(request diff.Request) bool { return request.Grants }, func(diff.Request) {})
		require.True(t, had.within(c.rights()), smaller)
	}
}

func TestRevocationsNeedNoOtherWrite(t *testing.T) {
	t.Parallel()
	for seed := range seeds {
		e := anyEdit(seed)
		ns := e.resolve(e.before)
		alone := diff.Revocations(ns, e.before.observed())
		require.Len(t, alone, len(slices.DeleteFunc(e.steps(e.before), func(step diff.Step) bool { return !step.Revokes })), e.story)
		for what, fails := range map[string]func(diff.Request) bool{
			"nothing":                        never,
			"every grant and every deletion": func(request diff.Request) bool { return request.Grants || request.Verb == "delete" },
		} {
			c := maps.Clone(e.before)
			c.take(e.random, alone, fails, func(request diff.Request) {
				require.True(t, request.Kind.WriteGroup == object.Access || request.Kind == object.Namespace && ns.Locked(), request.Ref)
			})
			if guarded := ns.Previous.Guarded; guarded && (e.config.Spec.Frozen || ns.Mode == resolve.Retaining || ns.Mode == resolve.Deleting) {
				require.Equal(t, "true", c.namespace().Labels[v1alpha1.LabelLocked], e.story)
			}
			require.True(t, c.rights().within(e.was.and(e.will)), "with %s failing; %s", what, e.story)
		}
	}
}
