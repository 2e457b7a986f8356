// Deploy this with deploy.mjs. A deployment replaces all of an app's secrets and variables, so the script
// reads the present ones and passes them back. `image` and `kept` have no default, so that neither is
// lost by leaving it out.

@description('The name of the app, which also starts the names of the other resources.')
@minLength(2)
@maxLength(32)
param name string = 'searchwright'

param location string = resourceGroup().location

@description('The bearer token that callers must give.')
@secure()
@minLength(16)
param token string

@description('The image to run. Empty on the first run, when the registry holds none yet.')
param image string

@description('What the app has now and must keep: { secrets: [...], env: [...] }, in the forms of Container Apps.')
@secure()
param kept object

@description('True for an existing environment of the legacy kind, to which no workload profile can be added.')
param consumptionOnly bool = false

var suffix = uniqueString(resourceGroup().id, name)
var acrPull = subscriptionResourceId('Microsoft.Authorization/roleDefinitions', '7f951dda-4ed3-4680-a7ca-43fe172d538d')

// The placeholder listens on another port and has no /healthz.
var isPlaceholder = empty(image)
var port = isPlaceholder ? 80 : 8765
var host = '${name}.${appEnvironment.properties.defaultDomain}'

var ownEnv = [
  { name: 'SEARCHWRIGHT_TOKEN', secretRef: 'token' }
  { name: 'SEARCHWRIGHT_PORT', value: string(port) }
  { name: 'SEARCHWRIGHT_ALLOWED_HOSTS', value: host }
  { name: 'SEARCHWRIGHT_PUBLIC_URL', value: 'https://${host}' }
]
var ownNames = ['SEARCHWRIGHT_TOKEN', 'SEARCHWRIGHT_PORT', 'SEARCHWRIGHT_ALLOWED_HOSTS', 'SEARCHWRIGHT_PUBLIC_URL']

// /healthz asks for neither the token nor a known Host.
var healthz = { path: '/healthz', port: port }
var probes = [
  { type: 'Startup', httpGet: healthz, periodSeconds: 6, timeoutSeconds: 5, failureThreshold: 10 }
  { type: 'Readiness', httpGet: healthz, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6 }
  { type: 'Liveness', httpGet: healthz, periodSeconds: 30, timeoutSeconds: 10, failureThreshold: 3 }
]

resource registry 'Microsoft.ContainerRegistry/registries@2023-07-01' = {
  name: '${replace(name, '-', '')}${suffix}'
  location: location
  sku: { name: 'Basic' }
  properties: { adminUserEnabled: false }
}

resource puller 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: '${name}-pull'
  location: location
}

resource mayPull 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(registry.id, puller.id, acrPull)
  scope: registry
  properties: {
    roleDefinitionId: acrPull
    principalId: puller.properties.principalId
    principalType: 'ServicePrincipal'
  }
}

resource logs 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: '${name}-logs'
  location: location
  properties: {
    sku: { name: 'PerGB2018' }
    retentionInDays: 30
  }
}

resource appEnvironment 'Microsoft.App/managedEnvironments@2024-03-01' = {
  name: '${name}-env'
  location: location
  properties: {
    workloadProfiles: consumptionOnly ? null : [{ name: 'Consumption', workloadProfileType: 'Consumption' }]
    appLogsConfiguration: {
      destination: 'log-analytics'
      logAnalyticsConfiguration: {
        customerId: logs.properties.customerId
        sharedKey: logs.listKeys().primarySharedKey
      }
    }
  }
}

resource app 'Microsoft.App/containerApps@2024-03-01' = {
  name: name
  location: location
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${puller.id}': {} }
  }
  properties: {
    environmentId: appEnvironment.id
    workloadProfileName: consumptionOnly ? null : 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      ingress: { external: true, allowInsecure: false, targetPort: port }
      registries: [{ server: registry.properties.loginServer, identity: puller.id }]
      secrets: concat([{ name: 'token', value: token }], filter(kept.secrets, secret => secret.name != 'token'))
    }
    template: {
      containers: [
        {
          name: 'searchwright'
          image: isPlaceholder ? 'mcr.microsoft.com/k8se/quickstart:latest' : image
          resources: { cpu: 2, memory: '4Gi' }
          env: concat(ownEnv, filter(kept.env, entry => !contains(ownNames, entry.name)))
          probes: isPlaceholder ? [] : probes
        }
      ]
      // Sessions and paused calls live in one process's memory: no second replica, and no scaling to zero.
      scale: { minReplicas: 1, maxReplicas: 1 }
      // Running calls get 50 s to finish.
      terminationGracePeriodSeconds: 60
    }
  }
  dependsOn: [mayPull]
}

output url string = 'https://${host}/mcp'
