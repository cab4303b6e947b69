classdef Local < parallel.Cluster
end
