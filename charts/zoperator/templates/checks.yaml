{{- $ownFlags := dict "--uninstall-policy" "; use the value uninstallPolicy" "--username-prefix" "; use the value usernamePrefix"
  "--owner-references" "; use the value ownerReferences" "--external-secret-hosts" "; use the value externalSecretHosts"
  "--leader-elect" ", since two managers must never work at once" "--helm-uninstall" ", for its uninstall hook" }}
{{- range .Values.extraArgs }}
{{- $flag := first (splitList "=" .) }}
{{- if hasKey $ownFlags $flag }}
{{- fail (printf "extraArgs: the chart sets %s itself%s" $flag (get $ownFlags $flag)) }}
{{- end }}
{{- end }}

{{- /* Helm can roll a failed first install back by uninstalling it, and that must not harm a tenant that was there before. */}}
{{- if and .Release.IsInstall (or (eq .Values.uninstallPolicy "clean") (not .Values.keep.crds) (not .Values.keep.tenantRoles)) }}
{{- range (lookup "v1" "Namespace" "" "").items }}
{{- if hasKey (default (dict) .metadata.annotations) "userconfig.myoperator.01cloud.io/owner" }}
{{- fail (printf "uninstallPolicy and keep: this cluster already has tenants, such as the one in the namespace %s, and these values would harm them if Helm undid a failed install; install with the defaults, then set them with helm upgrade" .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
