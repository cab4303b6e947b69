function outputs = fetchOutputs(future, varargin)
    assert(isequal(varargin, {'UniformOutput', false}));
    outputs = future.outputs;
end
