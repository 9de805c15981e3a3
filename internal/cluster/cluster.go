// Package cluster keeps the caches, observes what a namespace
// holds, and is the only writer of managed objects.
package cluster

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/discovery"

	sealed "github.com/bitnami/sealed-secrets/pkg/apis/sealedsecrets/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/admissionpolicy"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/tenancy"
)

const (
	fieldOwner = v1alpha1.FieldManager
	// requestTimeout is just past the longest that an admission webhook may take.
	requestTimeout = 35 * time.Second
)

// Scheme knows every typed kind that the operator reads or writes.
var Scheme = func() *runtime.Scheme {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(clientgoscheme.AddToScheme, apiextensionsv1.AddToScheme, sealed.AddToScheme, v1alpha1.AddToScheme)
	utilruntime.Must(builder.AddToScheme(scheme))
	return scheme
}()

// Cluster is the operator's view of a cluster. Until Watch is called it has no
// caches, and every read goes to the API server.
type Cluster struct {
	// API talks to the API server, never to a cache.
	API client.Client
	// wire is for all that members can write.
	wire *wire.Client

	// stores holds the store of each kind that has been asked for.
	stores    sync.Map
	tenants   store
	profiles  store
	addons    store
	templates store
	// crds holds only metadata.
	crds         store
	clusterRoles clusterRoles
	requests     requestLists
	// managerAccounts holds the service accounts that are named like the manager's.
	managerAccounts store
	// contentListed is closed once the full passes may begin.
	contentListed <-chan struct{}
	// namespacesListed is closed once the namespaces are cached and their host names indexed, or the manager stops.
	namespacesListed <-chan struct{}
	discovered       discovered
	// withTrackedClaims holds the namespaces in which the watch has seen a tracked claim that no record lists.
	withTrackedClaims sync.Map
	objectWatches     objectWatches
	exemptObjects     exemptObjects
	sources           sources
	profileSnapshot   profileSnapshot
	versionList       latestVersionList
	countWaiters      countWaiters
	activities        activities
	listener          Listener

	tenantReads        sync.Map
	profileLists       sharedRead[profileList]
	templateLists      sharedRead[specVersions]
	policies           policies
	hosts              admissionpolicy.HostIndex
	hostsChanged       chan struct{}
	heldHosts          atomic.Pointer[heldHosts]
	routes             routes
	lastDefaultClasses atomic.Pointer[[]admissionpolicy.DefaultClass]
	// absent says, for each kind of route that has been asked for, whether the cluster lacked it.
	absent sync.Map
}

// Connect returns a Cluster with no caches.
func Connect(config *rest.Config) (*Cluster, error) {
	bounded := rest.CopyConfig(config)
	bounded.Timeout = requestTimeout
	api, err := NewClient(bounded)
	if err != nil {
		return nil, err
	}
	cluster := &Cluster{API: api, hostsChanged: make(chan struct{}, 1)}
	if cluster.wire, err = wire.NewClient(config, fieldOwner, requestTimeout); err != nil {
		return nil, err
	}
	if cluster.discovered.client, err = discovery.NewDiscoveryClientForConfig(bounded); err != nil {
		return nil, err
	}
	if err := cluster.policies.findMutator(api.RESTMapper()); err != nil {
		return nil, err
	}
	return cluster, nil
}

func (c *Cluster) store(kind *object.Kind) *store {
	known, found := c.stores.Load(kind)
	if !found {
		known, _ = c.stores.LoadOrStore(kind, &store{})
	}
	return known.(*store)
}

func resourceOf(kind *object.Kind, namespace string) wire.Resource {
	if kind == object.Namespace {
		namespace = ""
	}
	return wire.Resource{GroupVersionKind: kind.GroupVersionKind, Plural: kind.Resource, Namespace: namespace, JSON: kind.Component != ""}
}

func metadataOf(kind *object.Kind, namespace string) wire.Resource {
	resource := resourceOf(kind, namespace)
	resource.MetadataOnly = true
	return resource
}

// Cached returns an object from the cache, or nil. A miss does not prove absence.
func (c *Cluster) Cached(kind *object.Kind, namespace, name string) object.Object {
	from := c.store(kind)
	if kind == object.ServiceAccount && name == tenancy.ManagerAccount {
		from = &c.managerAccounts
	}
	switch obj := from.get(namespace, name).(type) {
	case *object.Unread:
		return nil
	case *delivery:
		return &corev1.Secret{ObjectMeta: obj.ObjectMeta}
	default:
		return obj
	}
}

// CachedNamespace returns nil on a miss.
func (c *Cluster) CachedNamespace(name string) *corev1.Namespace {
	namespace, _ := c.Cached(object.Namespace, "", name).(*corev1.Namespace)
	return namespace
}

// CachedNames lists the cached objects of a cluster-scoped kind.
func (c *Cluster) CachedNames(kind *object.Kind) []string { return c.store(kind).cache.ListKeys() }

// Read returns an object from the API server, or nil if there is none. One that is too large to decode is an error.
func (c *Cluster) Read(ctx context.Context, kind *object.Kind, namespace, name string) (object.Object, error) {
	ref := object.Ref{Kind: kind, Name: name}
	obj, err := c.NewPass(namespace, nil).read(ctx, ref)
	if unread, ok := obj.(*object.Unread); ok {
		return nil, fmt.Errorf("%s %s", ref, unread.Message)
	}
	return obj, err
}
