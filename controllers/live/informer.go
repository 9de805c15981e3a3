package live

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/controllers/live/internal/wire"
	"github.com/zoperator/zoperator/controllers/render"
	"github.com/zoperator/zoperator/controllers/tenancy"
)

// newInformer makes the informers of the manager's own cache, which every controller waits for. Of service
// accounts that has only the manager's. None has the default index, which costs a set for each namespace and kind.
func (c *Cluster) newInformer(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, _ toolscache.Indexers) toolscache.SharedIndexInformer {
	indexers := toolscache.Indexers{}
	switch i := slices.IndexFunc(kinds.All, func(kind *kinds.Kind) bool { return reflect.DeepEqual(kind.New(), example) }); {
	case ownKindOf(example) != nil:
		source = ownKindOf(example).source(c.wire)
	case i < 0, kinds.All[i] == kinds.Namespace:
	case kinds.All[i] == kinds.ServiceAccount:
		source, example = c.admitted(kinds.ServiceAccount, labels.Everything(), fields.OneTermEqualSelector("metadata.name", tenancy.ManagerAccount), admitManagerAccount), &packed{}
	default:
		source, example = c.admitted(kinds.All[i], managedOnly, fields.Everything(), c.admit), &packed{}
		if kinds.All[i].Stage == kinds.Access {
			indexers = customIndex(kinds.All[i])
		}
	}
	return toolscache.NewSharedIndexInformer(source, example, resync, indexers)
}

// admission says what a cache keeps of an object. The entry has at least the name, kept or not.
type admission func(*kinds.Kind, wire.Object) (entry *packed, kept bool, err error)

// admitted feeds an informer with the selected objects, one at a time.
func (c *Cluster) admitted(kind *kinds.Kind, byLabel labels.Selector, byField fields.Selector, admit admission) toolscache.ListerWatcher {
	resource := resourceOf(kind, "")
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (_ runtime.Object, err error) {
			list := &internalversion.List{}
			options.LabelSelector, options.FieldSelector = byLabel.String(), byField.String()
			list.ListMeta, err = c.wire.List(ctx, resource, options, func(item wire.Object) error {
				entry, kept, err := admit(kind, item)
				if kept {
					list.Items = append(list.Items, entry)
				}
				return err
			})
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector, options.FieldSelector = byLabel.String(), byField.String()
			return c.wire.Watch(ctx, resource, options, func(change watch.EventType, item wire.Object) (watch.Event, error) {
				if change == watch.Bookmark {
					metadata, err := item.Metadata()
					return watch.Event{Type: change, Object: bookmark(metadata)}, err
				}
				entry, kept, err := admit(kind, item)
				if !kept {
					change = watch.Deleted // An earlier version may have been kept.
				}
				return watch.Event{Type: change, Object: entry}, err
			})
		},
	}
}

// admit decides what a cache keeps of an object. Members can put our label and mark on anything, so it
// keeps nothing of one that no admin has asked for. What is left out by mistake is read live instead.
func (c *Cluster) admit(kind *kinds.Kind, item wire.Object) (entry *packed, kept bool, err error) {
	object := kind.New()
	weight := item.Weight(object)
	whole := weight <= mostCached && item.Decode(object) == nil
	if !whole {
		if object, err = item.Metadata(); err != nil {
			return nil, false, err
		}
	}
	switch ref := (kinds.Ref{Kind: kind, Name: object.GetName()}); {
	case kind.Marked(object) && (slices.Contains(fixedRefs, ref) || c.mayBeCustomAccess(object.GetNamespace(), ref) || c.inventoryLists(object.GetNamespace(), ref)):
		if !whole {
			return standIn(kind, object, weight), true, nil
		}
		entry, err = pack(kind, object)
		return entry, err == nil, err
	case kind == kinds.Secret && c.inventoryLists(object.GetNamespace(), kinds.Ref{Kind: kinds.SealedSecret, Name: ref.Name}, kinds.Ref{Kind: kinds.ExternalSecret, Name: ref.Name}):
		entry = named(kind, object)
		entry.object = newDelivery(object)
		return entry, true, nil
	case isTrackedClaim(kind, object):
		c.withTrackedClaims.Store(object.GetNamespace(), true)
	}
	return named(kind, object), false, nil
}

// admitManagerAccount keeps only whether an uninstall has begun, since any namespace can have an account of that name.
func admitManagerAccount(kind *kinds.Kind, item wire.Object) (*packed, bool, error) {
	metadata, err := item.Metadata()
	if err != nil {
		return nil, false, err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metadata.Namespace, Name: metadata.Name, ResourceVersion: metadata.ResourceVersion}}
	account.Annotations = map[string]string{v1alpha1.AnnotationUninstall: kinds.NewUnread(metadata).Annotations[v1alpha1.AnnotationUninstall]}
	entry, err := pack(kind, account)
	return entry, err == nil, err
}

// fixedRefs are the objects that have the same name in every tenant, and are cached even if no record lists them.
var fixedRefs = append(render.AccessRefs(),
	kinds.Ref{Kind: kinds.ResourceQuota, Name: render.GuardrailName},
	kinds.Ref{Kind: kinds.LimitRange, Name: render.GuardrailName},
	kinds.Ref{Kind: kinds.NetworkPolicy, Name: render.GuardrailName})

// inventoryLists reports whether a namespace's record has any of the objects.
// It waits for the first list of namespaces, which all caches begin at once.
func (c *Cluster) inventoryLists(namespace string, refs ...kinds.Ref) bool {
	<-c.namespacesListed
	cached := c.Cached(kinds.Namespace, "", namespace)
	if cached == nil {
		return false
	}
	inventory := strings.Split(cached.GetAnnotations()[v1alpha1.AnnotationInventory], ",")
	return slices.ContainsFunc(refs, func(ref kinds.Ref) bool { return slices.Contains(inventory, ref.String()) })
}

// trim decides what the other caches keep. Only admins write their objects.
func (c *Cluster) trim(item any) (any, error) {
	switch object := item.(type) {
	case *v1alpha1.UserConfig:
		slim(object)
		shareNames(object.Status.Resources)
	case *metav1.PartialObjectMetadata:
		object.ManagedFields, object.Annotations = nil, nil
	case *rbacv1.ClusterRole:
		object.ManagedFields, object.Annotations = nil, nil
	case *corev1.Namespace:
		return pack(kinds.Namespace, object)
	case *v1alpha1.TenantProfile:
		object.ManagedFields = nil
		c.profileSnapshot.notice(object)
	case *v1alpha1.TenantAddon:
		object.ManagedFields = nil
	}
	return item, nil
}

// shareNames keeps few copies of what is alike in most tenants. That is half of the strings in a cached UserConfig.
func shareNames(resources []v1alpha1.ResourceStatus) {
	for i := range resources {
		resource := &resources[i]
		for _, name := range []*string{&resource.APIVersion, &resource.Kind, &resource.Name, (*string)(&resource.Status)} {
			*name = unique.Make(*name).Value()
		}
	}
}
