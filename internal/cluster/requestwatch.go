package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/resolve"
)

// requestLists keeps each home's latest list of requests until the watch shows a change there.
// No informer holds them, since whoever may write a namespace can make any number.
type requestLists struct {
	mu       sync.Mutex
	watching bool
	// changes numbers the versions, so that none is used twice.
	changes int
	// byHome has an entry for each namespace that a pass has asked about.
	byHome map[string]keptList
}

type keptList struct {
	version int
	// items is nil if the list is out of date.
	items []resolve.Request
}

func (l *requestLists) recall(home string) (items []resolve.Request, version int, watched bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, asked := l.byHome[home]; !asked && l.byHome != nil {
		l.changes++
		l.byHome[home] = keptList{version: l.changes}
	}
	return l.byHome[home].items, l.byHome[home].version, l.watching
}

// keep does nothing if there has been a change since recall gave that version.
func (l *requestLists) keep(home string, version int, items []resolve.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.watching && l.byHome[home].version == version {
		l.byHome[home] = keptList{version, items}
	}
}

// outdate reports whether any pass has asked about the namespace.
func (l *requestLists) outdate(home string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, asked := l.byHome[home]
	if asked {
		l.changes++
		l.byHome[home] = keptList{version: l.changes}
	}
	return asked
}

// FollowsRequestsIn reports whether a pass has read the namespace's requests since their watch began.
func (c *Cluster) FollowsRequestsIn(home string) bool {
	c.requests.mu.Lock()
	defer c.requests.mu.Unlock()
	_, asked := c.requests.byHome[home]
	return asked
}

// restart forgets all lists, and returns their namespaces.
func (l *requestLists) restart(watching bool) []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	homes := slices.Collect(maps.Keys(l.byHome))
	l.watching, l.byHome = watching, map[string]keptList{}
	return homes
}

func (c *Cluster) restartRequests(watching bool) {
	for _, home := range c.requests.restart(watching) {
		c.listener.NamespaceChanged(home)
	}
}

func (c *Cluster) crdChanged(name string) {
	if name == v1alpha1.TenantNamespaceCRD {
		for _, home := range c.requests.homes() {
			c.listener.NamespaceChanged(home)
		}
	}
}

func (l *requestLists) homes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.byHome))
}

// followRequests returns when its watch ends. While there is none, passes list the requests each time, and come back by themselves.
func (c *Cluster) followRequests(ctx context.Context) {
	resource := requestsIn("")
	resource.MetadataOnly = true
	version, err := c.presentVersion(ctx, resource)
	if err != nil {
		return
	}
	c.restartRequests(true)
	defer c.restartRequests(false)
	c.eachChange(ctx, resource, metav1.ListOptions{ResourceVersion: version}, func(_ watch.EventType, request metav1.Object, _ wire.Object) {
		if c.requests.outdate(request.GetNamespace()) {
			c.listener.NamespaceChanged(request.GetNamespace())
		}
	})
}
