//go:build compat

package compat

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/hack/toolbox"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestAnUpgradeFromTheSecondReleaseLosesNothingAndEndsWhatItLeftOpen(t *testing.T) {
	e := fixture.Dedicated(t)
	runRelease(t, e, toolbox.SecondRelease)
	const admin = "members: [{kind: User, name: ann, role: admin}]"
	company := e.Profile(t, "default: true, resourceQuota: {pods: 7}")
	calm := e.Tenant(t, fixture.FullSpec+fixture.Developers+"\nselfService: {maxNamespaces: 1}\nnamespaces: [{name: prod}, {name: old, deletionPolicy: Delete, deletionGracePeriod: 2d}]")
	calm.Ask("preview", "lifetime: 9h").Ready()
	dropped := calm.Edit("namespaces: [{name: prod}]").Further("old").GetsGracePeriod(48 * time.Hour).IsListed(v1alpha1.NamespaceDropped)
	token := calm.Child("Secret/token").Create("{type: kubernetes.io/service-account-token, metadata: {annotations: {kubernetes.io/service-account.name: app}}}")
	paused := e.Tenant(t, admin).Pause().Edit("members: null").Warns("RemovalHeld")
	overdue := e.Tenant(t, "deletionGracePeriod: 1d")
	overdue.Delete()
	overdue.Goes()
	suspect := e.Tenant(t, "")
	open := suspect.Child("NetworkPolicy/open").Create("spec: {podSelector: {}, ingress: [{}]}")
	require.NoError(t, e.Client.Patch(t.Context(), suspect.Blank(), client.RawPatch(client.Merge.Type(), []byte(`{"spec": {"quarantine": {"reason": "INC-1"}}}`)),
		client.FieldOwner(v1alpha1.QuarantineFieldManager)))
	suspect.IsQuarantined(true)
	paused.As("ann").May("get secrets")
	e.Idle(t, 3)
	deadline, earlier := dropped.Deadline(), len(e.Writes())

	e.Manager.Stop()
	overdue.SetDeadline(time.Now().Add(-time.Minute))
	upgrade(t, e)
	overdue.GetsGracePeriod(time.Hour)
	paused.As("ann").MayNot("get secrets")
	open.ComesToHave("spec.ingress", "<nil>")
	suspect.IsQuarantined(true)
	require.ErrorContains(t, suspect.TryPatch("spec: {quarantine: null}"), "--lift")
	e.MustZoperator(t, "quarantine", suspect.Name, "--lift")
	require.Equal(t, "[map[]]", fixture.Field(open.Get(), "spec.ingress"))

	e.Idle(t, 3)
	calm.Ready()
	var written []string
	for _, write := range e.Writes()[earlier:] {
		if strings.Contains(fmt.Sprint(write.Namespace, write.Name), calm.Name) && write.Subresource != "status" {
			written = append(written, write.Resource+"/"+strings.TrimPrefix(write.Name, calm.Name))
		}
	}
	require.ElementsMatch(t, []string{"namespaces/-namespace", "namespaces/--prod", "namespaces/--old", "namespaces/--preview"}, written, "the baseline begins with one write each")
	require.Equal(t, deadline, dropped.Deadline())
	token.Get()
	require.ErrorContains(t, company.DryDelete(), "default profile")
	require.ErrorContains(t, calm.Space().DryDelete(), v1alpha1.AnnotationAllowDeletion)
}
