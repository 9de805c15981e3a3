package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/zoperator/zoperator/api/v1alpha1"
	"github.com/zoperator/zoperator/internal/resolve"
)

func TestAnEarlierListConfirmsProfilesOnlyForATenantThatItCameAfter(t *testing.T) {
	known := resolve.NewProfiles(&v1alpha1.TenantProfile{ObjectMeta: metav1.ObjectMeta{Name: "small", ResourceVersion: "5"}})
	tenant := &v1alpha1.UserConfig{Spec: v1alpha1.UserConfigSpec{Profile: "small"}}
	sent, same := time.Now(), map[string]string{"small": "5"}
	for name, test := range map[string]struct {
		list     *profileList
		confirms bool
	}{
		"no list":                    {nil, false},
		"after later tenants":        {&profileList{same, sent, "100"}, true},
		"right after the tenant":     {&profileList{same, sent, "20"}, true},
		"before the tenant":          {&profileList{same, sent, "9"}, false},
		"before tenants were cached": {&profileList{same, sent, ""}, false},
		"the profile has changed":    {&profileList{map[string]string{"small": "6"}, sent, "100"}, false},
		"the profile is gone":        {&profileList{nil, sent, "100"}, false},
		"another may be a default":   {&profileList{map[string]string{"small": "5", "company": "7"}, sent, "100"}, false},
	} {
		cluster := &Cluster{}
		cluster.lastProfileList.Store(test.list)
		require.Equal(t, test.confirms, cluster.ProfilesConfirmedAt(known, tenant, "20").Equal(sent), name)
	}
}
