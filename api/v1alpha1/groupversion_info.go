// Package v1alpha1 holds the myoperator.01cloud.io API: its types, their
// validation, and the labels, annotations and conditions that are public.
// +kubebuilder:object:generate=true
// +groupName=myoperator.01cloud.io
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	// GroupVersion is the group and version of every type in this package.
	GroupVersion = schema.GroupVersion{Group: "myoperator.01cloud.io", Version: "v1alpha1"}

	// SchemeBuilder registers the types of this package.
	SchemeBuilder = runtime.NewSchemeBuilder(addKnownTypes)

	// AddToScheme adds the types of this package to a scheme.
	AddToScheme = SchemeBuilder.AddToScheme
)

func addKnownTypes(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &UserConfig{}, &UserConfigList{}, &TenantProfile{}, &TenantProfileList{},
		&TenantAddon{}, &TenantAddonList{}, &TenantNamespace{}, &TenantNamespaceList{}, &TenantTemplate{}, &TenantTemplateList{},
		&TenantWakeup{}, &TenantWakeupList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
