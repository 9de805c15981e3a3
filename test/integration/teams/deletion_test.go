package teams

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

// team has one namespace of each sort, each with data.
type team struct {
	*fixture.Tenant
	request fixture.Request
	// following go by the tenant's policy. kept says Orphan itself, and doomed Delete.
	following    []*fixture.Tenant
	kept, doomed *fixture.Tenant
	dataSurvives map[string]func()
}

const teamEntries = "{name: plain}, {name: kept, deletionPolicy: Orphan}, {name: doomed, deletionPolicy: Delete}"

func newTeam(t *testing.T, e *fixture.Env, policy string) team {
	x := e.Tenant(t, offering+"ownerReferences: true\nresourceQuota: {pods: 1}\nnamespaces: [{name: dropped}, "+teamEntries+"]\n"+policy)
	x.Edit("namespaces: [" + teamEntries + "]").Further("dropped").IsListed(v1alpha1.NamespaceDropped)
	made := team{Tenant: x, request: x.Ask("pr-1", "lifetime: 9d").Ready(), kept: x.Further("kept"), doomed: x.Further("doomed"), dataSurvives: map[string]func(){}}
	made.following = []*fixture.Tenant{x, x.Further("plain"), x.Further("dropped"), made.request.For}
	for _, in := range made.all() {
		made.dataSurvives[in.NS] = in.KeepData()
	}
	return made
}

func (x team) all() []*fixture.Tenant {
	return append([]*fixture.Tenant{x.kept, x.doomed}, x.following...)
}

func (x team) ends(ending fixture.Ending, namespaces ...*fixture.Tenant) {
	x.T.Helper()
	for _, in := range namespaces {
		if ending == fixture.Deleted {
			in.Space().Goes()
			continue
		}
		x.dataSurvives[in.NS]()
		require.Empty(x.T, in.Child("ResourceQuota/zoperator").Get().GetOwnerReferences(), in.NS)
		require.Equal(x.T, ending == fixture.InGracePeriod, in.Space().Get().GetAnnotations()[v1alpha1.AnnotationDeleteAfter] != "", in.NS)
		in.Developer().Answers(ending == fixture.Orphaned && in.NS != x.Further("dropped").NS, []string{deploy})
	}
}

func TestEachDeletionPolicyHoldsForEachNamespace(t *testing.T) {
	t.Parallel()
	for ending, policy := range fixture.Policies {
		t.Run(policy, func(t *testing.T) {
			x := newTeam(t, fixture.Shared(t), policy)
			config := &unstructured.Unstructured{Object: fixture.Content(x.Get())}
			x.Delete()
			x.Goes()
			x.ends(ending, x.following...)
			x.ends(fixture.Orphaned, x.kept)
			x.ends(map[bool]fixture.Ending{true: fixture.Deleted, false: fixture.InGracePeriod}[ending == fixture.Deleted], x.doomed)
			if ending == fixture.Deleted {
				return
			}

			require.NoError(t, x.API.Create(t.Context(), config))
			x.Ready()
			x.request.Ready()
			for _, in := range x.following {
				x.dataSurvives[in.NS]()
				in.Space().Becomes(func(c *assert.CollectT, found *unstructured.Unstructured) {
					require.NotContains(c, found.GetAnnotations(), v1alpha1.AnnotationDeleteAfter)
				})
				in.Developer().Answers(in.NS != x.Further("dropped").NS, []string{deploy})
			}
		})
	}
}

func TestAGracePeriodEndsInEachNamespace(t *testing.T) {
	x := newTeam(t, fixture.Shared(t), "deletionGracePeriod: 3s")
	x.Delete()
	x.ends(fixture.Deleted, append(x.following, x.doomed)...)
	x.ends(fixture.Orphaned, x.kept)
}

func TestCascadeOrphanIsRefusedUntilTheSpecKeepsEveryNamespace(t *testing.T) {
	x, orphan := newTeam(t, fixture.Shared(t), "deletionPolicy: Orphan"), client.PropagationPolicy(metav1.DeletePropagationOrphan)
	require.ErrorContains(t, x.API.Delete(t.Context(), x.Get(), orphan), "take Delete out of each entry")
	x.Edit("namespaces: [{name: plain}, {name: kept}, {name: doomed}]").Ready().Delete(orphan)
	x.Goes()
	x.ends(fixture.Orphaned, x.all()...)
}

func TestEachUninstallRouteCoversEveryNamespace(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{"orphan", "clean"} {
		t.Run(policy, func(t *testing.T) {
			e := fixture.Dedicated(t).RunManager(t, "--uninstall-policy="+policy)
			settled := func(x team) {
				if x.ends(fixture.Orphaned, x.kept); policy == "clean" {
					x.ends(fixture.Deleted, append(x.following, x.doomed)...)
				} else {
					x.ends(fixture.Orphaned, x.all()...)
				}
			}
			for _, manager := range []string{"dead", "running"} {
				x := newTeam(t, e, "")
				if manager == "dead" {
					e.Manager.Kill()
				}
				planned := e.MustZoperator(t, "uninstall", "--policy", "clean", "--dry-run")
				for _, in := range x.all() {
					require.Contains(t, planned, in.NS)
					require.Equal(t, in != x.kept, strings.Contains(planned, "DELETE the namespace "+in.NS), planned)
				}
				_, stderr, exit := e.Zoperator(t, "yes\n", "uninstall", "--policy", policy, "--timeout", fixture.Patience.String())
				require.Zero(t, exit, stderr)
				settled(x)
				e.MustKubectl(t, "delete", "userconfigs", "--all")
				e.MustKubectl(t, "annotate", "-n", "zoperator-system", "serviceaccount", "zoperator-controller-manager", v1alpha1.AnnotationUninstall+"-")
				e.RestartManager(t)
			}

			// As kubectl delete -k does, this takes the requests' CRD too.
			x := newTeam(t, e, "")
			e.MustKubectl(t, "delete", "crd", v1alpha1.TenantNamespaceCRD, v1alpha1.UserConfigCRD, "--timeout", fixture.Patience.String())
			settled(x)
		})
	}
}

func TestABackupOfATeamRestoresInAnyOrder(t *testing.T) {
	t.Parallel()
	for _, order := range []string{"namespaces config request", "namespaces request config", "config request namespaces", "config namespaces request"} {
		t.Run(order, func(t *testing.T) {
			x := fixture.Shared(t).Tenant(t, offering+"namespaces: [{name: a}]")
			request := x.Ask("pr-1", "lifetime: 1d").Ready()
			backup, further := map[string][]*unstructured.Unstructured{"config": {x.Get()}, "request": {request.Get()}}, []*fixture.Tenant{x.Further("a"), request.For}
			for _, in := range append(further, x) {
				in.KeepData()
				for _, ref := range []string{"Namespace/" + in.NS, "ConfigMap/notes", "RoleBinding/zoperator-developer", "NetworkPolicy/zoperator"} {
					backup["namespaces"] = append(backup["namespaces"], in.Child(ref).Get())
				}
			}
			x.Delete()
			x.Goes()
			served := false
			for part := range strings.FieldsSeq(order) {
				for _, object := range backup[part] {
					// As backup tools do, it passes over what exists already.
					if err := x.API.Create(t.Context(), &unstructured.Unstructured{Object: fixture.Content(object)}); !apierrors.IsAlreadyExists(err) {
						require.NoError(t, err)
					}
				}
				if served = served || part == "config"; served {
					x.Revisit().Revisit().Ready()
				}
			}
			request.Ready()
			for _, in := range further {
				require.Nil(t, in.Space().Get().GetDeletionTimestamp())
				in.Child("ConfigMap/notes").Get()
				in.Developer().May(deploy)
			}
			request.Delete()
			request.For.Space().Goes()
		})
	}
}

func TestARestoredNamespaceWaitsForItsRequest(t *testing.T) {
	x := fixture.Shared(t).Tenant(t, offering)
	request := x.Ask("pr-1", "").Ready()
	saved := &unstructured.Unstructured{Object: fixture.Content(request.For.Space().Get())}
	request.Delete()
	request.For.Space().Goes()
	require.NoError(t, x.API.Create(t.Context(), saved))
	dataSurvives := request.For.KeepData()
	x.Warns(v1alpha1.WarningRequestMissing).Revisit()
	x.Ask("pr-1", "").Ready().For.HasNoWarning()
	dataSurvives()
}
