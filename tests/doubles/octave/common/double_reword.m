function [message, identifier] = double_reword(failure)
    % An undefined function, in MATLAB's words.
    message = failure.message;
    identifier = failure.identifier;
    name = regexp(message, '^(?:feval: function )?''([\w.]+)'' (?:undefined|not found)', 'tokens', 'once');
    if ~isempty(name)
        message = sprintf('Unrecognized function or variable ''%s''.', name{1});
        identifier = 'MATLAB:UndefinedFunction';
    end
end
