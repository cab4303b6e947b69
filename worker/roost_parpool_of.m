function varargout = roost_parpool_of(owner, typed, varargin)
    % In the app's copy of the code, c.parpool(3) is roost_parpool_of(c, '.parpool(', 3). It may also be a field.
    if isa(owner, 'parallel.Cluster')
        [varargout{1:nargout}] = roost_parpool(owner, varargin{:});
    elseif any(typed == '(')
        [varargout{1:nargout}] = owner.parpool(varargin{:});
    else
        varargout = {owner.parpool};
    end
end
