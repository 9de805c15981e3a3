package cluster

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

func TestAListConfirmsOnlyTheProfilesAsTheyAreKnown(t *testing.T) {
	known := resolve.NewProfiles(&v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "small", ResourceVersion: "5"}})
	tenant := &v1alpha1.UserConfig{Spec: v1alpha1.UserConfigSpec{Profile: "small"}}
	for name, test := range map[string]struct {
		list     profileList
		confirms bool
	}{
		"the same version":         {profileList{"small": "5"}, true},
		"the profile has changed":  {profileList{"small": "6"}, false},
		"the profile is gone":      {nil, false},
		"another may be a default": {profileList{"small": "5", "company": "7"}, false},
	} {
		require.Equal(t, test.confirms, test.list.confirms(known, known, tenant), name)
	}
}
