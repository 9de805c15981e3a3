package version

import (
	"crypto/sha256"
	"fmt"
	"strings"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/zoperator/zoperator/api/v1alpha1"
)

// LeaseName is the Lease by which the managers elect a leader. The leader puts its build in the labels.
const LeaseName = "zoperator.myoperator.01cloud.io"

const (
	labelVersion   = "app.kubernetes.io/version"
	labelRevision  = v1alpha1.Domain + "/revision"
	labelGoVersion = v1alpha1.Domain + "/go-version"
	// labelHost ties the labels to their writer, since 0.1.0 takes the Lease over and leaves them.
	labelHost = v1alpha1.Domain + "/host"
)

// LeaseLabels returns the labels for a manager of this build on that host.
func (b Build) LeaseLabels(hostname string) map[string]string {
	labels := map[string]string{labelVersion: b.Version, labelRevision: b.Revision, labelGoVersion: b.GoVersion, labelHost: digest(hostname)}
	for key, value := range labels {
		// The API server would refuse the Lease, and no manager would ever lead.
		if len(validation.IsValidLabelValue(value)) > 0 {
			labels[key] = "unknown"
		}
	}
	return labels
}

// OfHolder returns the build of the manager that holds the Lease, if that manager has said.
func OfHolder(lease *coordinationv1.Lease) (_ Build, said bool) {
	holder := ptr.Deref(lease.Spec.HolderIdentity, "")
	hostname := holder[:max(0, strings.LastIndex(holder, "_"))] // A UUID follows it.
	return Build{Version: lease.Labels[labelVersion], Revision: lease.Labels[labelRevision], GoVersion: lease.Labels[labelGoVersion]},
		lease.Labels[labelHost] == digest(hostname)
}

// digest fits any host name into a label.
func digest(hostname string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(hostname)))
}
