package cluster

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
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/object"
	"github.com/zoperator/zoperator/internal/render"
	"github.com/zoperator/zoperator/internal/tenancy"
)

// newInformer makes the informers of the manager's own cache, which every controller waits for. Of service
// accounts that has only the manager's. None has the default index, which costs a set for each namespace and kind.
func (c *Cluster) newInformer(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, _ toolscache.Indexers) toolscache.SharedIndexInformer {
	switch i := slices.IndexFunc(object.All, func(kind *object.Kind) bool { return reflect.DeepEqual(kind.New(), example) }); {
	case ownKindOf(example) != nil:
		source = ownKindOf(example).source(c.wire)
	case i < 0, object.All[i] == object.Namespace:
	case object.All[i] == object.ServiceAccount:
		source, example = c.filtered(object.ServiceAccount, resourceOf(object.ServiceAccount, ""), labels.Everything(), fields.OneTermEqualSelector("metadata.name", tenancy.ManagerAccount), filterManagerAccount), &packed{}
	default:
		source, example = c.filtered(object.All[i], resourceOf(object.All[i], ""), managedOnly, fields.Everything(), c.filter), &packed{}
	}
	return toolscache.NewSharedIndexInformer(source, example, resync, toolscache.Indexers{})
}

// cacheFilter says what a cache keeps of an object. The entry has at least the name, kept or not.
type cacheFilter func(*object.Kind, wire.Object) (entry *packed, kept bool, err error)

// filtered feeds an informer with the selected objects, one at a time.
func (c *Cluster) filtered(kind *object.Kind, resource wire.Resource, byLabel labels.Selector, byField fields.Selector, filter cacheFilter) toolscache.ListerWatcher {
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (_ runtime.Object, err error) {
			list := &internalversion.List{}
			options.LabelSelector, options.FieldSelector = byLabel.String(), byField.String()
			list.ListMeta, err = c.wire.List(ctx, resource, options, func(item wire.Object) error {
				entry, kept, err := filter(kind, item)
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
				entry, kept, err := filter(kind, item)
				if !kept {
					change = watch.Deleted // An earlier version may have been kept.
				}
				return watch.Event{Type: change, Object: entry}, err
			})
		},
	}
}

// filter decides what a cache keeps of an object. Members can put our label and mark on anything, so it
// keeps nothing of one that no admin has asked for. What is left out by mistake is read live instead.
func (c *Cluster) filter(kind *object.Kind, item wire.Object) (entry *packed, kept bool, err error) {
	obj := kind.New()
	weight := item.Weight(obj)
	whole := weight <= mostCached && item.Decode(obj) == nil
	if !whole {
		if obj, err = item.Metadata(); err != nil {
			return nil, false, err
		}
	}
	switch ref := (object.Ref{Kind: kind, Name: obj.GetName()}); {
	case kind.Marked(obj) && (slices.Contains(fixedRefs, ref) || obj.GetNamespace() == v1alpha1.DirectoryNamespace || c.mayBeCustomAccess(obj.GetNamespace(), ref) || c.inventoryLists(obj.GetNamespace(), ref)):
		if !whole {
			return standIn(kind, obj, weight), true, nil
		}
		entry, err = pack(kind, obj)
		return entry, err == nil, err
	case kind == object.Secret && c.inventoryLists(obj.GetNamespace(), object.Ref{Kind: object.SealedSecret, Name: ref.Name}, object.Ref{Kind: object.ExternalSecret, Name: ref.Name}):
		entry = named(kind, obj)
		entry.object = newDelivery(obj)
		return entry, true, nil
	case isTrackedClaim(kind, obj):
		c.withTrackedClaims.Store(obj.GetNamespace(), true)
	}
	return named(kind, obj), false, nil
}

// filterManagerAccount keeps only whether an uninstall has begun, since any namespace can have an account of that name.
func filterManagerAccount(kind *object.Kind, item wire.Object) (*packed, bool, error) {
	metadata, err := item.Metadata()
	if err != nil {
		return nil, false, err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metadata.Namespace, Name: metadata.Name, ResourceVersion: metadata.ResourceVersion}}
	account.Annotations = map[string]string{v1alpha1.AnnotationUninstall: object.NewUnread(metadata).Annotations[v1alpha1.AnnotationUninstall]}
	entry, err := pack(kind, account)
	return entry, err == nil, err
}

// fixedRefs are the objects that have the same name in every tenant, and are cached even if no record lists them.
var fixedRefs = append(render.AccessRefs(),
	object.Ref{Kind: object.ResourceQuota, Name: render.GuardrailName},
	object.Ref{Kind: object.LimitRange, Name: render.GuardrailName},
	object.Ref{Kind: object.NetworkPolicy, Name: render.GuardrailName})

// inventoryLists reports whether a namespace's record has any of the objects.
// It waits for the first list of namespaces, which all caches begin at once.
func (c *Cluster) inventoryLists(namespace string, refs ...object.Ref) bool {
	<-c.namespacesListed
	cached := c.Cached(object.Namespace, "", namespace)
	if cached == nil {
		return false
	}
	inventory := strings.Split(cached.GetAnnotations()[v1alpha1.AnnotationInventory], ",")
	return slices.ContainsFunc(refs, func(ref object.Ref) bool { return slices.Contains(inventory, ref.ID()) })
}

// trim decides what the other caches keep. Only admins write their objects.
func (c *Cluster) trim(item any) (any, error) {
	switch obj := item.(type) {
	case *v1alpha1.UserConfig:
		slim(obj)
		shareNames(obj.Status.Resources)
	case *metav1.PartialObjectMetadata:
		obj.ManagedFields, obj.Annotations = nil, nil
	case *rbacv1.ClusterRole:
		obj.ManagedFields, obj.Annotations = nil, nil
	case *corev1.Namespace:
		return pack(object.Namespace, obj)
	case *v1alpha1.TenantProfile:
		obj.ManagedFields = nil
		c.profileSnapshot.notice(obj)
	case *v1alpha1.TenantAddon:
		obj.ManagedFields = nil
	case *v1alpha1.TenantTemplate:
		obj.ManagedFields = nil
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
