package policy

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	"k8s.io/client-go/rest"

	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestTheAPIServerQueuesNoRevocationOfTheManagersAndExemptsNothingElse(t *testing.T) {
	e := fixture.Shared(t)
	x := e.Tenant(t, "serviceAccounts: [{name: "+tenancy.ManagerAccount+"}]")
	flowSchema := e.Object(t, "", "FlowSchema/zoperator-revocations")
	flowSchema.Appears()
	ours := string(flowSchema.Get().GetUID())
	// The API server names the FlowSchema that it went by, also where it refuses the request.
	flowSchemaOf := func(t require.TestingT, namespace, method, path string) string {
		config, err := e.AsServiceAccount(x.T.Context(), namespace, tenancy.ManagerAccount)
		require.NoError(t, err)
		api, err := rest.HTTPClientFor(config)
		require.NoError(t, err)
		request, err := http.NewRequestWithContext(x.T.Context(), method, config.Host+strings.ReplaceAll(path, "NS", x.NS), http.NoBody)
		require.NoError(t, err)
		response, err := api.Do(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.Header.Get(flowcontrolv1.ResponseHeaderMatchedFlowSchemaUID)
	}
	const bindings = "/apis/rbac.authorization.k8s.io/v1/namespaces/NS/rolebindings"
	fixture.Eventually(t, func(c *assert.CollectT) {
		require.Equal(c, ours, flowSchemaOf(c, tenancy.DefaultOperatorNamespace, http.MethodDelete, bindings+"/absent"))
	})
	require.NotEqual(t, ours, flowSchemaOf(t, tenancy.DefaultOperatorNamespace, http.MethodPost, bindings))
	require.NotEqual(t, ours, flowSchemaOf(t, tenancy.DefaultOperatorNamespace, http.MethodPut, "/api/v1/namespaces/NS/resourcequotas/absent"))
	require.NotEqual(t, ours, flowSchemaOf(t, x.NS, http.MethodDelete, bindings+"/absent"), "a tenant's account of the same name")
}

func TestAClusterThatRefusesTheFlowSchemaIsServedAllTheSame(t *testing.T) {
	e := fixture.Exclusive(t)
	flowSchema := e.Object(t, "", "FlowSchema/zoperator-revocations")
	e.MustKubectl(t, "delete", "--ignore-not-found", "flowschema", flowSchema.Name)
	e.Proxy.Intercept(fixture.Forbid(func(r harness.Request) bool { return r.Resource == "flowschemas" }))
	e.RunManager(t).Tenant(t, "").HasNoWarning()
	flowSchema.IsAbsent()
}
