package deletion

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// cell is one tenant of the deletion matrix.
type cell struct {
	*fixture.Tenant
	label        string
	policy       fixture.Ending
	switched     bool
	dataSurvives func()
}

// cells makes a tenant for each policy, with owner references off, on, and on until just before the deletion.
func cells(t *testing.T, e *fixture.Env) (cells []cell) {
	for policy, line := range fixture.Policies {
		for _, references := range []string{"off", "on", "just switched"} {
			spec := fmt.Sprintf("%sownerReferences: %t\n", fixture.FullSpec, references != "off")
			if references != "just switched" {
				spec += line
			}
			x := e.Tenant(t, spec)
			cells = append(cells, cell{x, line + ", references " + references, policy, references == "just switched", x.KeepData()})
		}
	}
	return cells
}

func (c cell) switchNow() {
	if c.switched {
		c.Edit("ownerReferences: false, " + fixture.Policies[c.policy])
	}
}

func (c cell) endsAs(want fixture.Ending) {
	c.T.Helper()
	c.T.Log(c.Name, c.label)
	if want == fixture.Deleted {
		c.Space().Goes()
		return
	}
	c.dataSurvives()
	for _, ref := range fixture.FullSpecObjects {
		if child := c.Child(ref); want != fixture.Orphaned && (child.Kind == "Role" || child.Kind == "RoleBinding") {
			child.IsAbsent()
		} else {
			require.Empty(c.T, child.Get().GetOwnerReferences(), ref)
		}
	}
	c.User().Answers(want == fixture.Orphaned, []string{"list pods", "create deployments.apps"})
	_, scheduled := c.Space().Get().GetAnnotations()[v1alpha1.AnnotationDeleteAfter]
	require.Equal(c.T, want == fixture.InGracePeriod, scheduled)
}

func TestEveryDeletionEndsAsItsPolicySays(t *testing.T) {
	e := fixture.Shared(t)
	for _, request := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan} {
		t.Run(string(request), func(t *testing.T) {
			cells := cells(t, e)
			for _, c := range cells {
				c.switchNow()
				if request == metav1.DeletePropagationOrphan && (c.policy == fixture.Deleted || c.policy == fixture.InGracePeriod) {
					require.ErrorContains(t, c.API.Delete(t.Context(), c.Blank(), client.PropagationPolicy(request)), "set spec.deletionPolicy to Retain or Orphan")
					c.Delete()
				} else {
					c.Delete(client.PropagationPolicy(request))
				}
			}
			for _, c := range cells {
				c.Goes()
			}
			for _, c := range cells {
				c.endsAs(c.policy)
			}
		})
	}
}

func TestWhatTheGarbageCollectorTookFromAnOrphanIsPutBack(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t, "--owner-references")
	x := e.Tenant(t, fixture.FullSpec)
	c := cell{Tenant: x, dataSurvives: x.KeepData()}
	e.Manager.Kill()
	x.Edit("deletionPolicy: Orphan").Delete(client.PropagationPolicy(metav1.DeletePropagationForeground))
	x.Child("ResourceQuota/zoperator").Goes()
	x.Child("NetworkPolicy/zoperator").Get()

	e.RunManager(t, "--owner-references")
	x.Goes()
	c.endsAs(fixture.Orphaned)
}

func TestAStuckNamespaceShowsWhyAndOrphanReleasesIt(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec+"deletionGracePeriod: 0s")
	held := x.Child("ConfigMap/held").Create(`metadata: {finalizers: [example.com/backup]}`)
	x.Delete()
	x.Is(v1alpha1.Deploying, v1alpha1.ReasonNamespaceTerminating, "example.com/backup", "configmaps")
	require.Equal(t, v1alpha1.StatePending, x.Status().State)
	x.User().MayNot("list pods")

	x.Edit("deletionPolicy: Orphan").Goes()
	require.Equal(t, []string{"example.com/backup"}, held.Get().GetFinalizers())
}

func TestADeletionIsUndoneWithinItsGracePeriod(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, fixture.FullSpec)
	dataSurvives := x.KeepData()
	x.Delete()
	x.Goes()
	x.User().MayNot("list pods")
	x.HasEvent(v1alpha1.EventDeletionScheduled, x.NS)
	deadline, err := time.Parse(time.RFC3339, x.Space().Get().GetAnnotations()[v1alpha1.AnnotationDeleteAfter])
	require.NoError(t, err)
	require.WithinDuration(t, time.Now().Add(7*24*time.Hour), deadline, time.Hour)

	x.Apply(fixture.FullSpec).Ready().User().May("list pods", "create deployments.apps")
	require.NotContains(t, x.Space().Get().GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
	dataSurvives()
}

func TestAGracePeriodEndsAcrossARestart(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	ending, returning, waiting := e.Tenant(t, "deletionGracePeriod: 8s"), e.Tenant(t, "deletionGracePeriod: 1d"), e.Tenant(t, "deletionGracePeriod: 1d")
	returned, waited := returning.KeepData(), waiting.KeepData()
	for _, x := range []*fixture.Tenant{returning, waiting, ending} {
		x.Delete()
		x.Goes()
	}
	e.Manager.Kill()
	// Its deadline passes with the manager down, but the UserConfig is back by then.
	returning.Apply("").Space().Patch(`metadata: {annotations: {userconfig.myoperator.01cloud.io/delete-after: "2020-01-01T00:00:00Z"}}`)
	copied := &unstructured.Unstructured{Object: fixture.Content(returning.Space().Get())}
	copied.SetName("a-copy")
	copied.SetAnnotations(map[string]string{v1alpha1.AnnotationOwner: "nobody", v1alpha1.AnnotationDeleteAfter: "2020-01-01T00:00:00Z"})
	require.NoError(t, e.Client.Create(t.Context(), copied))
	defer fixture.Untouched(e.Object(t, "", "Namespace/a-copy"))()

	e.RunManager(t)
	ending.Space().Goes()
	returning.Ready()
	returned()
	waited()
}

func TestTheSpecificationsSampleGoesAtOnceWhileItIsUnused(t *testing.T) {
	e := fixture.Shared(t)
	e.MustKubectl(t, "apply", "--filename", filepath.Join(toolbox.Root(), "config", "samples", "tenant-1.yaml"))
	x := e.Named(t, "tenant-1").Ready()
	x.Delete()
	x.Space().Goes()
}
