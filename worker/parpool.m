function varargout = parpool(varargin)
    % Hides MATLAB's own, for a toolbox whose calls Roost cannot rename. A cluster's method still comes first.
    [varargout{1:nargout}] = roost_parpool(varargin{:});
end
