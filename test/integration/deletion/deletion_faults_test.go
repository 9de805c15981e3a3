package deletion

import (
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/tenancy"
	"github.com/zoperator/zoperator/internal/uninstall"
	"github.com/zoperator/zoperator/test/harness"
	"github.com/zoperator/zoperator/test/internal/fixture"
)

func TestNoNamespaceIsDeletedWhileTheCRDCannotBeRead(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	x := e.Tenant(t, "deletionGracePeriod: 0s")
	dataSurvives := x.KeepData()
	readsCRD := func(r harness.Request) bool { return r.Verb == "get" && r.Name == v1alpha1.UserConfigCRD }
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if readsCRD(asked) {
			harness.Refuse(w, http.StatusInternalServerError, metav1.StatusReasonInternalError)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	x.Delete()
	x.Is(v1alpha1.Failure, v1alpha1.ReasonRequestFailed, "reading the CRD")
	fixture.Eventually(t, func(c *assert.CollectT) { require.Greater(c, len(e.Proxy.Requests(readsCRD)), 2) })
	dataSurvives()

	e.Proxy.Intercept(nil)
	x.Goes()
	x.Space().IsAbsent()
}

// laggingWriter holds a response back for as long as lag is locked.
type laggingWriter struct {
	http.ResponseWriter
	lag *sync.RWMutex
}

func (w laggingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w laggingWriter) Write(data []byte) (int, error) {
	w.lag.RLock()
	defer w.lag.RUnlock()
	return w.ResponseWriter.Write(data)
}

func TestARenameHoldsWhileTheWatchLags(t *testing.T) {
	e := fixture.Exclusive(t)
	var lag sync.RWMutex
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.Resource == "userconfigs" && asked.Verb == "watch" {
			w = laggingWriter{w, &lag}
		}
		next.ServeHTTP(w, r)
	})
	x := e.RunManager(t).Tenant(t, fixture.FullSpec+"deletionGracePeriod: 0s")
	dataSurvives := x.KeepData()
	e.Idle(t, 2)
	lag.Lock()
	catchUp := sync.OnceFunc(lag.Unlock)
	defer catchUp()
	renamed := e.Pick(t).Apply("namespace: {name: " + x.NS + "}")
	x.Delete()

	// Drift makes the manager read the deleted UserConfig live, while its cache lacks the new one.
	reads := func() int {
		return len(e.Proxy.Requests(func(r harness.Request) bool { return r.Verb == "get" && r.Name == x.Name }))
	}
	before := reads()
	x.Child("LimitRange/zoperator").Delete()
	fixture.Eventually(t, func(c *assert.CollectT) { require.GreaterOrEqual(c, reads(), before+2) })
	e.Idle(t, 3)
	dataSurvives()

	catchUp()
	x.Goes()
	renamed.Warns(v1alpha1.WarningDeletionHeld)
	dataSurvives()
}

func TestARefusedFinalizerShowsInTheStatus(t *testing.T) {
	e := fixture.Exclusive(t).RunManager(t)
	leaving := e.Tenant(t, "deletionPolicy: Orphan")
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if asked.Resource == "userconfigs" && asked.Verb == "patch" {
			harness.Refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	leaving.Delete()
	leaving.Fails(v1alpha1.ReasonRequestFailed, "removing the finalizer")
	arriving := e.Pick(t).Apply("").Fails(v1alpha1.ReasonRequestFailed, "adding the finalizer")
	arriving.Space().IsAbsent()

	e.Proxy.Intercept(nil)
	leaving.Goes()
	arriving.Ready()
}

func TestARefusedReleaseAtAnUninstallIsReportedOnce(t *testing.T) {
	e := fixture.Dedicated(t).RunManager(t)
	x := e.Tenant(t, "")
	patches := func(r harness.Request) bool { return r.Resource == "userconfigs" && r.Verb == "patch" }
	e.Proxy.Intercept(func(asked harness.Request, w http.ResponseWriter, r *http.Request, next http.Handler) {
		if patches(asked) {
			harness.Refuse(w, http.StatusForbidden, metav1.StatusReasonForbidden)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	require.NoError(t, uninstall.Begin(t.Context(), e.Client, tenancy.DefaultOperatorNamespace, uninstall.Orphan))
	x.Fails(v1alpha1.ReasonRequestFailed, "removing the finalizer")
	stillUntouched, tries := fixture.Untouched(x.Object), len(e.Proxy.Requests(patches))
	fixture.Eventually(t, func(c *assert.CollectT) { require.Greater(c, len(e.Proxy.Requests(patches)), tries) })
	stillUntouched()
}
