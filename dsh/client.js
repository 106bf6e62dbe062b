window.__ModuleLoader__.load({ id: "dsh-echolocate", factory: () => ({ inject: [], apply() {} }) });
