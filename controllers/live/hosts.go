package live

import (
	"context"

	toolscache "k8s.io/client-go/tools/cache"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/controllers/kinds"
	"github.com/zoperator/zoperator/internal/policy"
)

// indexHosts follows the host names on all namespaces, also on those that have outlived their tenants.
func (c *Cluster) indexHosts(namespaces toolscache.SharedIndexInformer) (toolscache.ResourceEventHandlerRegistration, error) {
	tell := func(changed []string) {
		for _, namespace := range c.hosts.Sharing(changed) {
			c.listener.NamespaceChanged(namespace)
		}
	}
	put := func(item any, firstList bool) {
		if namespace := unpack(item.(kinds.Object)); namespace != nil {
			if changed := c.hosts.Set(namespace.GetName(), namespace.GetAnnotations()[v1alpha1.AnnotationOwner], policy.Hostnames(namespace)); !firstList {
				tell(changed)
			}
		}
	}
	return namespaces.AddEventHandler(toolscache.ResourceEventHandlerDetailedFuncs{
		AddFunc:    put,
		UpdateFunc: func(_, item any) { put(item, false) },
		DeleteFunc: func(item any) {
			if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
				tell(c.hosts.Set(name.Name, "", nil))
			}
		},
	})
}

func (c *Cluster) overlaps(ctx context.Context, namespace kinds.Object) []policy.Overlap {
	if namespace == nil || c.hostsListed == nil {
		return nil
	}
	select {
	case <-c.hostsListed:
	case <-ctx.Done():
	}
	return c.hosts.Overlaps(namespace.GetName(), namespace.GetLabels()[v1alpha1.LabelTenant], policy.Hostnames(namespace))
}
