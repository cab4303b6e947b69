function kind = exist(name, varargin)
    % Code tells Octave from MATLAB by these names. Any other is looked up where the caller would find it.
    if any(strcmp(name, {'OCTAVE_VERSION', 'OCTAVE_HOME', 'octave_config_info'}))
        kind = 0;
    else
        kind = evalin('caller', double_builtin('exist', [{name}, varargin]));
    end
end
