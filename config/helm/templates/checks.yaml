{{- range .Values.extraArgs }}
{{- if regexMatch "^--(uninstall-policy|username-prefix|owner-references|external-secret-hosts|helm-uninstall)(=|$)" . }}
{{- fail (printf "extraArgs: the chart sets %s itself; use its value of that name, such as usernamePrefix" (first (splitList "=" .))) }}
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
