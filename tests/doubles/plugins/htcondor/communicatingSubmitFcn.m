function id = communicatingSubmitFcn(cluster, workers)
    id = submit(cluster, workers, getCommonSubmitArgs(cluster));
end
