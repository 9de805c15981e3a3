package cluster

import (
	"context"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/cluster/internal/wire"
	"github.com/zoperator/zoperator/internal/lenient"
)

// ownKind is one of the operator's own kinds. They are decoded one by one, and leniently.
type ownKind struct {
	wire.Resource
	object, list reflect.Type
}

func defineOwn[T, List any]() *ownKind {
	name := reflect.TypeFor[T]().Name()
	resource := wire.Resource{GroupVersionKind: v1alpha1.GroupVersion.WithKind(name), Plural: strings.ToLower(name) + "s", JSON: true}
	return &ownKind{resource, reflect.TypeFor[T](), reflect.TypeFor[List]()}
}

var (
	userConfigs     = defineOwn[v1alpha1.UserConfig, v1alpha1.UserConfigList]()
	tenantProfiles  = defineOwn[v1alpha1.TenantProfile, v1alpha1.TenantProfileList]()
	tenantTemplates = defineOwn[v1alpha1.TenantTemplate, v1alpha1.TenantTemplateList]()
	ownKinds        = []*ownKind{userConfigs, tenantProfiles, tenantTemplates, defineOwn[v1alpha1.TenantAddon, v1alpha1.TenantAddonList]()}
)

// ownKindOf takes an object or a list, and returns nil for any other kind.
func ownKindOf(example runtime.Object) *ownKind {
	for _, kind := range ownKinds {
		if given := reflect.TypeOf(example).Elem(); given == kind.object || given == kind.list {
			return kind
		}
	}
	return nil
}

func (k *ownKind) decode(item wire.Object) (client.Object, error) {
	object := reflect.New(k.object).Interface().(client.Object)
	return object, lenient.Decode(item.Data, object)
}

func (k *ownKind) listInto(ctx context.Context, from *wire.Client, options metav1.ListOptions, list client.ObjectList) error {
	var items []runtime.Object
	metadata, err := from.List(ctx, k.Resource, options, func(item wire.Object) error {
		object, err := k.decode(item)
		items = append(items, object)
		return err
	})
	if err != nil {
		return err
	}
	list.SetResourceVersion(metadata.ResourceVersion)
	list.SetContinue(metadata.Continue)
	return meta.SetList(list, items)
}

func (k *ownKind) source(from *wire.Client) toolscache.ListerWatcher {
	return &toolscache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list := reflect.New(k.list).Interface().(client.ObjectList)
			return list, k.listInto(ctx, from, options, list)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return from.Watch(ctx, k.Resource, options, func(change watch.EventType, item wire.Object) (watch.Event, error) {
				object, err := k.decode(item)
				return watch.Event{Type: change, Object: object}, err
			})
		},
	}
}

// lenientClient reads the operator's own kinds leniently.
type lenientClient struct {
	client.Client
	wire    *wire.Client
	timeout time.Duration
}

// NewClient returns a client with no cache, on which a UserConfig, profile or add-on that does not decode fails no read.
func NewClient(config *rest.Config) (client.Client, error) {
	typed, err := client.New(config, client.Options{Scheme: Scheme, FieldOwner: fieldOwner})
	if err != nil {
		return nil, err
	}
	raw, err := wire.NewClient(config, fieldOwner, config.Timeout)
	return lenientClient{typed, raw, config.Timeout}, err
}

// served gives the usual error for a kind whose CRD is missing.
func (c lenientClient) served(kind *ownKind) error {
	_, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err
}

func (c lenientClient) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	kind := ownKindOf(object)
	if kind == nil {
		return c.Client.Get(ctx, key, object, options...)
	}
	if err := c.served(kind); err != nil {
		return err
	}
	found, err := c.wire.Get(ctx, kind.Resource, key.Name)
	if err != nil {
		return err
	}
	return lenient.Decode(found.Data, object)
}

func (c lenientClient) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	kind := ownKindOf(list)
	if kind == nil {
		return c.Client.List(ctx, list, options...)
	}
	if err := c.served(kind); err != nil {
		return err
	}
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	return kind.listInto(ctx, c.wire, *(&client.ListOptions{}).ApplyOptions(options).AsListOptions(), list)
}
