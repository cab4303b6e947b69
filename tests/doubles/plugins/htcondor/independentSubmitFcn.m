function id = independentSubmitFcn(cluster)
    id = submit(cluster, 1, getCommonSubmitArgs(cluster));
end
