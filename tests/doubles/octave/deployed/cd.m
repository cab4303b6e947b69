function varargout = cd(varargin)
    [varargout{1:nargout}] = builtin('cd', varargin{:});
    double_hide_working_folder();
end
